export type Language = "en" | "zh";

const preferred = localStorage.getItem("belfry.language") ?? navigator.language;

export const language: Language = preferred.startsWith("zh") ? "zh" : "en";
export const locale = language === "zh" ? "zh-CN" : "en";

export function switchLanguage(): void {
  localStorage.setItem("belfry.language", language === "zh" ? "en" : "zh");
  location.reload();
}

/** English, then Simplified Chinese. Side by side, so that neither can be left out. */
export type Pair<Text = string> = readonly [english: Text, chinese: Text];

type Catalog<Pairs extends Record<string, Pair<unknown>>> = {
  readonly [Key in keyof Pairs]: Pairs[Key][0];
};

export function catalog<Pairs extends Record<string, Pair<unknown>>>(
  pairs: Pairs & { [Key in keyof Pairs]: Pair<Pairs[Key][0]> },
): Catalog<Pairs> {
  const side = language === "zh" ? 1 : 0;
  const entries = Object.entries<Pair<unknown>>(pairs).map(([key, pair]) => [key, pair[side]]);
  return Object.fromEntries(entries) as Catalog<Pairs>;
}

/** For words of the API that a plugin or a newer node may add to. */
export function translate(words: Record<string, string>, word: string): string {
  return Object.hasOwn(words, word) ? (words[word] ?? word) : word;
}

const ORDINAL_ENDS: Record<string, string> = { one: "st", two: "nd", few: "rd" };

export const ordinal = (n: number): string =>
  `${n}${ORDINAL_ENDS[new Intl.PluralRules("en", { type: "ordinal" }).select(n)] ?? "th"}`;

export const counted = (count: number, noun: string): string =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
