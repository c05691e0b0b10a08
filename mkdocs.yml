site_name: fenlei 分类
use_directory_urls: false
extra_css: [site.css]
hooks: [tests/support/formulas.py]

theme:
  name: material
  font: false  # no request to Google
  palette: {primary: teal, accent: teal}
  features: [content.code.copy, navigation.footer, search.highlight]

validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences:
      custom_fences:
        - {name: math, class: math, format: !!python/name:pymdownx.superfences.fence_code_format ""}
  - toc:
      permalink: true
      slugify: !!python/object/apply:pymdownx.slugs.slugify {kwds: {case: lower}}  # the anchors that GitHub makes

plugins:
  - search:  # it splits Chinese into words with jieba
      separator: '[\s\u200b\-_,.:;!?=()\[\]"`/，。、：；！？（）“”]+'
  - i18n:
      docs_structure: folder
      fallback_to_default: true  # for the pictures
      languages:
        - {locale: en, name: English, default: true}
        - locale: zh
          name: 中文
          nav_translations:
            Tutorials: 教程
            Guides: 使用指南
            Methods: 分类方法
            Reference: 参考

nav:
  - index.md
  - Tutorials:
      - tutorials/router.md
      - tutorials/monitoring.md
      - tutorials/cataloguing.md
      - tutorials/tables.md
      - tutorials/scores.md
  - Guides:
      - guide/tables.md
      - guide/few-labels.md
      - guide/labelling.md
      - guide/thresholds.md
      - guide/multi-label.md
      - guide/corrections.md
      - guide/monitoring.md
      - guide/cataloguing.md
      - guide/evaluation.md
      - guide/metrics.md
      - guide/search.md
  - Methods:
      - methods/index.md
      - methods/terms.md
      - methods/feature-selection.md
      - methods/rocchio.md
      - methods/knn.md
      - methods/naive-bayes.md
      - methods/svm.md
      - methods/trees.md
      - methods/forests.md
      - methods/boosting.md
      - methods/label-trees.md
      - methods/encoder.md
      - methods/calibration.md
  - Reference:
      - reference/commands.md
      - reference/options.md
      - reference/python.md
      - reference/api.md
      - reference/formats.md
      - reference/documents.md
      - reference/server.md
      - reference/cluster.md
      - reference/model-format.md
  - performance.md
  - architecture.md
