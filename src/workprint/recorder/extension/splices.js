// Applies and computes text edits. A splice is {offset, deleted, text}, in UTF-16 units.

function applySplices(text, splices) {
  for (const splice of splices) {
    text = text.slice(0, splice.offset) + splice.text + text.slice(splice.offset + splice.deleted);
  }
  return text;
}

/** The one splice of whole lines that turns `before` into `after`. Analysis finds what is unchanged inside it. */
function spliceBetween(before, after) {
  const shorter = Math.min(before.length, after.length);
  let head = 0;
  while (head < shorter && before[head] === after[head]) head++;
  while (head > 0 && before[head - 1] !== "\n") head--;

  let tail = 0;
  while (tail < shorter - head && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  const startsLine = (text) => text.length === tail || text.at(-1 - tail) === "\n";
  while (tail > 0 && !(startsLine(before) && startsLine(after))) tail--;

  return { offset: head, deleted: before.length - head - tail, text: after.slice(head, after.length - tail) };
}

module.exports = { applySplices, spliceBetween };
