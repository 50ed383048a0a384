// Reads a message as the text that it shows, with its code fenced and its indentation kept.
globalThis.textOf = (() => {
  const CONTROLS = "button, svg, style, script, [hidden], .sr-only, .cdk-visually-hidden";
  // A code block has a heading with its language and buttons, and then the code itself.
  const CODE_BLOCK = 'pre, code-block, [data-markdown-copy="code-block"]';
  const CODE = "code, .cm-content";
  const LINE = "p, div, li, tr, blockquote, h1, h2, h3, h4, h5, h6";

  function read(node, inCode, pieces) {
    const endLine = () => pieces.length && !pieces.at(-1).endsWith("\n") && pieces.push("\n");
    if (node.nodeType === Node.TEXT_NODE && node.data) pieces.push(node.data);
    if (node.nodeType !== Node.ELEMENT_NODE || node.matches(CONTROLS)) return;
    if (node.localName === "br") {
      pieces.push("\n");
    } else if (!inCode && node.matches(CODE_BLOCK)) {
      endLine();
      pieces.push("```\n");
      read(node.querySelector(CODE) ?? node, true, pieces);
      endLine();
      pieces.push("```\n");
    } else {
      const isLine = node.matches(LINE);
      if (isLine) endLine();
      for (const child of node.childNodes) read(child, inCode, pieces);
      if (isLine) endLine();
      if (node.matches("td, th")) pieces.push("\t");
    }
  }

  return (element) => {
    if (element instanceof HTMLTextAreaElement) return element.value.trim();
    const pieces = [];
    read(element, false, pieces);
    return pieces.join("").replaceAll("\u00a0", " ").trim();
  };
})();
