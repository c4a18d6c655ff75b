import { child, children, numberOf, type XmlElement } from '../containers/xml.ts'
import { propertyOf } from './package.ts'
import { isOn } from './word-styles.ts'

const pairs = (codes: string, symbols: string) => new Map([...codes].map((code, at) => [code, symbols[at]]))

/** The characters of the Symbol and Wingdings fonts that carry meaning, by the Latin-1 character with the same code. */
const SYMBOL = pairs('abgdezhqiklmnxprstufcywDSWP£³±´¸¹»°¥®¬Ö·-+=<>', 'αβγδεζηθικλμνξπρστυφχψωΔΣΩΠ≤≥±×÷≠≈°∞→←√•−+=<>')
const WINGDINGS = pairs('o¨qýþûüàèßçln§', '☐☐☐☒☑✗✓→→←←●■▪')

/** A character that was inserted from a symbol font. Undefined if it is unknown. */
export function symbolOf({ attributes: { font = '', char = '' } }: XmlElement): string | undefined {
  const code = Number.parseInt(char, 16) || 0
  const table = font === 'Symbol' ? SYMBOL : font === 'Wingdings' ? WINGDINGS : undefined
  if (table) return table.get(String.fromCharCode(code & 0xff))
  return code > 0xff && code < 0xd800 ? String.fromCharCode(code) : undefined
}

/** What a check box or a drop-down list of a form shows. Neither is stored as text. */
export function formFieldText(field: XmlElement | undefined): string {
  const box = child(field, 'checkBox')
  if (box) return isOn(child(box, 'checked') ?? child(box, 'default')) ? '☒' : '☐'
  const list = child(field, 'ddList')
  const chosen = numberOf(propertyOf(list, 'result') ?? propertyOf(list, 'default'), 0)
  return children(list, 'listEntry')[chosen]?.attributes.val ?? ''
}
