// Everything that needs CodeMirror. Only useCodeMirror imports it, on demand.
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { bracketMatching, indentOnInput } from "@codemirror/language";
import { unifiedMergeView } from "@codemirror/merge";
import { openSearchPanel, search, searchKeymap } from "@codemirror/search";
import { Compartment, EditorState, type Extension } from "@codemirror/state";
import { EditorView, highlightSpecialChars, keymap, lineNumbers } from "@codemirror/view";
import { languageSupport } from "./languages";
import { look } from "./look";
import { countMatches, type Search } from "./matches";
import { phrases } from "./text";

export interface Options {
  label: string;
  text: string;
  language?: string;
  /** Marks what differs from this. */
  original?: string;
  /** Without it, the text cannot be edited. */
  onChange?: (text: string) => void;
  onSearch?: (search?: Search) => void;
}

export interface Code {
  view: EditorView;
  setLanguage: (language?: string) => void;
  search: () => void;
  /** Past `limit` characters, the start is dropped. */
  append: (text: string, limit: number) => void;
  scrollToEnd: () => void;
  /** Tells when the reader leaves the end. */
  onScrollUp: (listener: () => void) => void;
}

/** Left to Chromium, typing over coloured text makes an inline style, which the policy refuses. */
const typeOverSelection = EditorView.domEventHandlers({
  beforeinput: ({ inputType, data }, view) => {
    if (inputType !== "insertText" || !data || view.state.selection.main.empty) return false;
    view.dispatch(view.state.replaceSelection(data), { userEvent: "input.type" });
    return true;
  },
});

function editing(onChange: (text: string) => void): Extension {
  return [
    history(),
    typeOverSelection,
    indentOnInput(),
    bracketMatching(),
    keymap.of([...historyKeymap, indentWithTab]),
    EditorView.updateListener.of((update) => {
      if (update.docChanged) onChange(update.state.doc.toString());
    }),
  ];
}

function comparing(original: string): Extension {
  return unifiedMergeView({ original, mergeControls: false, collapseUnchanged: {} });
}

export function mount(host: HTMLElement, options: Options): Code {
  const { label, text, original, onChange, onSearch } = options;
  const language = new Compartment();
  const view = new EditorView({
    // In a shadow root its styles are constructed sheets, which need no 'unsafe-inline'.
    parent: host.shadowRoot ?? host.attachShadow({ mode: "open" }),
    doc: text,
    extensions: [
      look,
      lineNumbers(),
      highlightSpecialChars(),
      search({ top: true }),
      keymap.of([...defaultKeymap, ...searchKeymap]),
      language.of(languageSupport(options.language)),
      EditorState.phrases.of(phrases),
      EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
      onChange ? editing(onChange) : [EditorState.readOnly.of(true), EditorView.editable.of(false)],
      onSearch ? countMatches(onSearch) : [],
      original === undefined ? [] : comparing(original),
    ],
  });
  return {
    view,
    setLanguage: (name) => view.dispatch({ effects: language.reconfigure(languageSupport(name)) }),
    search: () => openSearchPanel(view),
    append: (insert, limit) => {
      const { length } = view.state.doc;
      const excess = Math.min(length, Math.max(0, length + insert.length - limit));
      view.dispatch({
        changes: [
          { from: 0, to: excess },
          { from: length, insert },
        ],
      });
    },
    scrollToEnd: () => {
      const { scrollDOM } = view;
      const scroll = () => (scrollDOM.scrollTop = scrollDOM.scrollHeight);
      view.requestMeasure({ read: () => null, write: scroll });
    },
    onScrollUp: (listener) => {
      let lastTop = 0;
      view.scrollDOM.addEventListener("scroll", () => {
        const { scrollTop, scrollHeight, clientHeight } = view.scrollDOM;
        const fromEnd = scrollHeight - scrollTop - clientHeight;
        if (scrollTop < lastTop && fromEnd > view.defaultLineHeight) listener();
        lastTop = scrollTop;
      });
    },
  };
}
