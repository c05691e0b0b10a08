// Every phrase of the page, in English and in Chinese. {0} and {1} stand for values.
const PHRASES = {
  otherLanguage: ["中文", "English"],
  api: ["API", "接口文档"],
  classifyTab: ["Classify", "单条分类"],
  fileTab: ["Classify a file", "文件分类"],
  searchTab: ["Search", "检索"],
  model: ["Model", "模型"],
  aboutModel: ["{0} classes, learned from {1} rows by {2}", "{0} 个类别 · {1} 条训练样本 · {2}"],
  failed: ["That did not work. {0}", "操作未成功：{0}"],
  modelReplaced: ["This model was retrained while the page was open. The new version is in use.", "页面打开后模型已重新训练，现已改用新版本。"],
  indexReplaced: ["This index was rebuilt while the page was open. Your marks follow their documents.", "页面打开后索引已重建，原有标注仍对应原来的文档。"],
  notReplaced: ["Its file has changed but cannot be loaded, so the earlier version is in use. {0}", "文件已更新但无法加载，仍在使用原版本。{0}"],
  unreachable: ["The server does not answer. Is it still running?", "无法连接服务器，请确认服务仍在运行。"],

  text: ["Text", "文本"],
  textHint: ["Paste or type a text", "在此粘贴或输入文本"],
  unknown: ["unknown", "未知"],
  classify: ["Classify", "分类"],
  shortcut: ["or press Ctrl + Enter", "也可按 Ctrl + Enter"],
  noAnswerYet: ["The answer will appear here.", "分类结果将显示在这里。"],
  accepted: ["Accepted", "自动通过"],
  review: ["Needs review", "待人工复核"],
  unsure: ["The model is not sure enough of this answer.", "模型对这个结果把握不足。"],
  unfamiliar: ["This is unlike the training rows, so the probabilities may mislead.", "这条数据与训练数据差别较大，概率可能不可靠。"],
  "no-evidence": ["No evidence", "无法判断"],
  noEvidenceHelp: ["The model knows none of these words.", "文本中没有模型见过的词语。"],
  noClass: ["None of the classes", "不属于任何类别"],
  candidates: ["Candidates", "候选类别"],
  decidingWords: ["Deciding words", "判断依据"],
  decidingValues: ["What counted most", "主要依据"],
  neighbours: ["Similar training rows", "相似的训练样本"],
  path: ["Path through the tree", "决策路径"],

  drop: ["Drop a file here, or click to choose one", "将文件拖到此处，或点击选择文件"],
  kinds: ["Excel, CSV, JSON Lines, Word, PDF, web pages and more, up to 100 MB", "支持 Excel、CSV、JSON Lines、Word、PDF、网页等格式，不超过 100 MB"],
  options: ["Options", "更多选项"],
  output: ["Format to download", "下载格式"],
  sameFormat: ["As uploaded", "与原文件相同"],
  textColumn: ["Column of text", "文本所在列"],
  sheet: ["Sheet", "工作表"],
  encoding: ["Encoding", "字符编码"],
  automatic: ["automatic", "自动识别"],
  working: ["Classifying {0}…", "正在对 {0} 分类……"],
  done: ["{0} is classified. Rows: {1}", "{0} 已完成分类，共 {1} 条"],
  download: ["Download {0}", "下载 {0}"],

  index: ["Index", "索引"],
  aboutIndex: ["{0} documents", "共 {0} 篇文档"],
  queryHint: ["What are you looking for?", "输入检索词"],
  search: ["Search", "检索"],
  noSearchYet: ["Search, then mark some hits. The query learns from your marks.", "先检索，再把结果标为“相关”或“不相关”，查询词会随之调整。"],
  noHits: ["No document matches.", "没有找到匹配的文档。"],
  score: ["score {0}", "得分 {0}"],
  more: ["Show more", "显示更多"],
  currentQuery: ["The query now", "当前查询词"],
  moreWords: ["and {0} more", "另有 {0} 个"],
  assume: ["Assume that the first 5 hits are relevant", "假定前 5 条结果相关"],
  marked: ["Marked documents", "已标注的文档"],
  relevant: ["relevant", "相关"],
  irrelevant: ["irrelevant", "不相关"],
  relevantCount: ["{0} relevant, saved as the class", "相关 {0} 篇，类别名称"],
  irrelevantCount: ["{0} irrelevant, saved as the class", "不相关 {0} 篇，类别名称"],
  saveMarked: ["Download rows", "下载训练数据"],
  clear: ["Clear", "清空"],
  undoMark: ["Undo", "撤销"],
  removeMark: ["Remove", "移除"],
  rankingHelp: ["The hits stay in place while you mark.", "标注时，结果的顺序保持不变。"],
  rank: ["Update the hits", "按标注重新排序"],
  read: ["Read", "阅读全文"],
  close: ["Close", "关闭"],
  textCut: ["The document is very long, so only its beginning is shown.", "文档过长，这里只显示开头部分。"],
  markedElsewhere: ["Marked {0} for: {1}", "检索“{1}”时已标为{0}"],
  searchAgain: ["Search for this again", "重新检索"],
  gone: ["No longer in the index", "已不在索引中"],
  goneCount: ["Marked documents that are no longer in the index, and are left out of the download: {0}", "有 {0} 篇已标注的文档已不在索引中，下载时不包含这些文档。"],
  marksNotKept: ["The browser has no room to keep this change. Download the marks, then clear them.", "浏览器存储空间不足，这次修改未能保存。请先下载已有标注，再清空。"],
};

let chinese = (localStorage.getItem("language") ?? navigator.language).startsWith("zh");

export const addPhrases = (phrases) => Object.assign(PHRASES, phrases);

export function say(key, ...values) {
  return PHRASES[key][+chinese].replace(/\{(\d)\}/g, (_, at) => values[at].toLocaleString("en"));
}

export function switchLanguage() {
  chinese = !chinese;
  localStorage.setItem("language", chinese ? "zh" : "en");
}

export function translate() {
  document.documentElement.lang = chinese ? "zh-CN" : "en";
  for (const node of document.querySelectorAll("[data-say]")) node.textContent = say(node.dataset.say);
  for (const node of document.querySelectorAll("[data-hint]")) node.placeholder = say(node.dataset.hint);
}
