const pairs = (codes: string, symbols: string) => new Map([...codes].map((code, at) => [code, symbols[at]]))

/** The characters that carry meaning, by the Latin-1 character with the same code. */
const FONTS = new Map([
  ['Symbol', pairs('abgdezhqiklmnxprstufcywDSWP£³±´¸¹»°¥®¬Ö·-+=<>', 'αβγδεζηθικλμνξπρστυφχψωΔΣΩΠ≤≥±×÷≠≈°∞→←√•−+=<>')],
  ['Wingdings', pairs('o¨qýþûüàèßçln§', '☐☐☐☒☑✗✓→→←←●■▪')],
])

/** Symbol fonts keep their characters at Latin-1 or private codes. Undefined for an unknown font or character. */
export const symbolIn = (font: string, code: number) => FONTS.get(font)?.get(String.fromCharCode(code & 0xff))
