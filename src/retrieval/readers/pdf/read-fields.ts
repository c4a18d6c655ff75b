import { type Box, centerY, heightOf, type Matrix, overlapY, transformBox } from './geometry.ts'
import { ASCENT, DESCENT, type Word } from './page-content.ts'
import type { Pdfium } from './pdfium.ts'

const ANNOTATION = { freeText: 3, widget: 20 }
const HIDDEN_OR_NO_VIEW = 2 | 32
const FIELD = { checkBox: 2, radioButton: 3, comboBox: 4, listBox: 5, text: 6 }
const PASSWORD_FLAG = 1 << 13
const FIELD_FONT_SIZE = 10

/** What was filled into a form or typed onto the page, as words in their places. It is no part of the page's own text. */
export function readFields(pdfium: Pdfium, page: number, form: number, toPage: Matrix, words: Word[]): Word[] {
  const { api, out, float } = pdfium
  const fields: Word[] = []
  const count = api.FPDFPage_GetAnnotCount(page)
  for (let index = 0; index < count; index++) {
    const annotation = api.FPDFPage_GetAnnot(page, index)
    const text = shownText(pdfium, form, annotation).replace(/\s+/g, ' ').trim()
    if (text && api.FPDFAnnot_GetRect(annotation, out))
      fields.push(placed(text, transformBox(toPage, float(0), float(1), float(2), float(3)), words))
    api.FPDFPage_CloseAnnot(annotation)
  }
  return fields
}

function shownText({ api, text }: Pdfium, form: number, annotation: number): string {
  if (api.FPDFAnnot_GetFlags(annotation) & HIDDEN_OR_NO_VIEW) return ''
  const entry = (key: string) => text((to, length) => api.FPDFAnnot_GetStringValue(annotation, key, to, length))
  const subtype = api.FPDFAnnot_GetSubtype(annotation)
  if (subtype === ANNOTATION.freeText) return entry('Contents')
  if (subtype !== ANNOTATION.widget) return ''

  const type = api.FPDFAnnot_GetFormFieldType(form, annotation)
  // Merging files often loses the form's list of fields. A widget then has no type, but still shows its value.
  const isLoose = type < 0
  if (type === FIELD.checkBox || type === FIELD.radioButton || (isLoose && entry('AS')))
    return (entry('AS') || entry('V') || 'Off') === 'Off' ? '☐' : '☑'
  if (isLoose) return entry('V')
  const value = () => text((to, length) => api.FPDFAnnot_GetFormFieldValue(form, annotation, to, length))
  if (type === FIELD.text) return api.FPDFAnnot_GetFormFieldFlags(form, annotation) & PASSWORD_FLAG ? '' : value()
  if (type !== FIELD.comboBox && type !== FIELD.listBox) return ''
  const chosen = Array.from({ length: api.FPDFAnnot_GetOptionCount(form, annotation) }, (_, option) => option)
    .filter((option) => api.FPDFAnnot_IsOptionSelected(form, annotation, option))
    .map((option) => text((to, length) => api.FPDFAnnot_GetOptionLabel(form, annotation, option, to, length)))
  return chosen.join(', ') || value()
}

/** Puts a value on the line of its label, which is the nearest word, and next to it in the order of drawing. */
function placed(text: string, box: Box, words: Word[]): Word {
  const distance = (word: Word) =>
    Math.max(box.left - word.right, word.left - box.right, 0) + 20 * Math.max(-overlapY(word, box), 0)
  const label = words.reduce<Word | undefined>((a, b) => (a && distance(a) <= distance(b) ? a : b), undefined)
  const size = label?.style.size ?? Math.min(FIELD_FONT_SIZE, heightOf(box))
  const baseline = label && overlapY(label, box) > size / 2 ? label.baseline : centerY(box) + size / 4
  return {
    text,
    left: box.left + 2,
    right: Math.min(box.right - 2, box.left + 2 + (text.length * size) / 2),
    top: baseline - ASCENT * size,
    bottom: baseline + DESCENT * size,
    baseline,
    style: { font: label?.style.font ?? '', size, bold: false, italic: false, struck: false, color: 0 },
    order: (label?.order ?? 0) + (label && label.left >= box.right ? -0.5 : 0.5),
    spaceAfter: true,
  }
}
