// Colours the code by origin, and names the origin beside it so that colour is never the only sign.
import { Decoration, EditorView, GutterMarker, gutter, StateEffect, StateField, ViewPlugin } from "/static/vendor/viewer.js";
import { ORIGINS } from "./replay-state.js";

/** Takes any of: `origins`, one for each unit of text; `line`, the chosen line; `edit`, the range just written. */
export const shade = StateEffect.define();

export const shading = StateField.define({
  create: () => ({ origins: [], line: null, edit: null }),
  update: (value, { effects }) =>
    effects.reduce((merged, effect) => (effect.is(shade) ? { ...merged, ...effect.value } : merged), value),
});

const ORIGIN_MARKS = ORIGINS.map((origin) => Decoration.mark({ class: `from-${origin}` }));
const CHOSEN = Decoration.line({ class: "chosen" });
const EDITED = Decoration.line({ class: "edited" });

function decorate({ state, visibleRanges }) {
  const { origins, line, edit } = state.field(shading);
  const ranges = [];
  for (const { from, to } of visibleRanges) {
    for (let start = from, end = from + 1; start < to; end++) {
      if (end < to && origins[end] === origins[start]) continue;
      if (origins[start]) ranges.push(ORIGIN_MARKS[origins[start]].range(start, end));
      start = end;
    }
  }
  if (line && line <= state.doc.lines) ranges.push(CHOSEN.range(state.doc.line(line).from));
  if (edit && edit.from <= state.doc.length) ranges.push(EDITED.range(state.doc.lineAt(edit.from).from));
  return Decoration.set(ranges, true);
}

/** The origins of a line's non-blank characters, starter code left out. */
function originsOf(state, { from, text }) {
  const { origins } = state.field(shading);
  const found = new Set();
  for (let at = 0; at < text.length; at++) if (text[at] > " " && origins[from + at]) found.add(ORIGINS[origins[from + at]]);
  if (found.size > 1) found.delete("tool");
  return [...found].sort();
}

class Tag extends GutterMarker {
  constructor(origin, text) {
    super();
    this.elementClass = `tag tag-${origin}`;
    this.text = text;
  }

  eq(other) {
    return other.text === this.text && other.elementClass === this.elementClass;
  }

  toDOM() {
    return document.createTextNode(this.text);
  }
}

export function describe(state, number, tags) {
  return originsOf(state, state.doc.line(number)).map((origin) => tags[origin]).join("+");
}

export function shadingExtension(tags) {
  return [
    shading,
    ViewPlugin.define((view) => ({ shown: decorate(view), update(update) { this.shown = decorate(update.view); } }), {
      provide: (plugin) => EditorView.outerDecorations.of((view) => view.plugin(plugin).shown),
    }),
    gutter({
      class: "tags",
      lineMarker({ state }, block) {
        const line = state.doc.lineAt(block.from);
        const [origin] = originsOf(state, line);
        return origin ? new Tag(origin, describe(state, line.number, tags)) : null;
      },
      lineMarkerChange: (update) => update.startState.field(shading).origins !== update.state.field(shading).origins,
    }),
  ];
}
