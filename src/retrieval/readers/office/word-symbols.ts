import { child, children, numberOf, type XmlElement } from '../containers/xml.ts'
import { symbolIn } from '../document/symbol-fonts.ts'
import { propertyOf } from './package.ts'
import { isOn } from './word-styles.ts'

/** A character that was inserted from a symbol font. Undefined if it is unknown. */
export function symbolOf({ attributes: { font = '', char = '' } }: XmlElement): string | undefined {
  const code = Number.parseInt(char, 16) || 0
  return code > 0xff && code < 0xd800 ? String.fromCharCode(code) : symbolIn(font, code)
}

/** What a check box or a drop-down list of a form shows. Neither is stored as text. */
export function formFieldText(field: XmlElement | undefined): string {
  const box = child(field, 'checkBox')
  if (box) return isOn(child(box, 'checked') ?? child(box, 'default')) ? '☒' : '☐'
  const list = child(field, 'ddList')
  const chosen = numberOf(propertyOf(list, 'result') ?? propertyOf(list, 'default'), 0)
  return children(list, 'listEntry')[chosen]?.attributes.val ?? ''
}
