"""A hook for MkDocs. It turns GitHub's two forms of formula into MathML, which browsers draw with no script."""

import html
import re

from latex2mathml.converter import convert

BLOCK = re.compile(r'<pre class="math"><code>(.*?)</code></pre>', re.DOTALL)
INLINE = re.compile(r"\$<code>([^<]*)</code>\$")


def on_page_content(content, **_):
    content = BLOCK.sub(lambda formula: convert(html.unescape(formula[1]), display="block"), content)
    return INLINE.sub(lambda formula: convert(html.unescape(formula[1])), content)
