import { createListCounters, formatNumber, type ListLevel } from '../document/numbering.ts'
import type { ParagraphStyle } from '../document/paragraph.ts'
import { symbolIn } from '../document/symbol-fonts.ts'

/** What a paragraph shape says of the paragraph's head. `id` names a numbering, and `level` counts from 0. */
export interface Head {
  type: string
  id: number
  level: number
}

/** The number formats in the order of HWP's codes, each by its name in HWPX and by ours. */
const FORMATS = Object.entries({
  DIGIT: 'decimal',
  CIRCLED_DIGIT: 'decimalEnclosedCircle',
  ROMAN_CAPITAL: 'upperRoman',
  ROMAN_SMALL: 'lowerRoman',
  LATIN_CAPITAL: 'upperLetter',
  LATIN_SMALL: 'lowerLetter',
  CIRCLED_LATIN_CAPITAL: 'upperLetterCircle',
  CIRCLED_LATIN_SMALL: 'lowerLetterCircle',
  HANGUL_SYLLABLE: 'ganada',
  CIRCLED_HANGUL_SYLLABLE: 'ganadaCircle',
  HANGUL_JAMO: 'chosung',
  CIRCLED_HANGUL_JAMO: 'chosungCircle',
  HANGUL_PHONETIC: 'koreanCounting',
  IDEOGRAPH: 'chineseCounting',
  CIRCLED_IDEOGRAPH: 'ideographEnclosedCircle',
  DECAGON_CIRCLE: 'ganada',
  DECAGON_CIRCLE_HANJA: 'ideographTraditional',
})

export const numberFormatOf = (key: number | string | undefined) =>
  FORMATS.find(([name], code) => key === name || key === code)?.[1] ?? 'decimal'

/** In a template, `^2` is the number of the second level, `^n` is a path such as "1.2", and `^N` is that with a full stop. */
export function listLevelOf(
  template: string,
  format: number | string | undefined,
  start: number,
  level: number,
): ListLevel {
  const path = Array.from({ length: level + 1 }, (_, at) => `%${at + 1}`).join('.')
  return {
    format: numberFormatOf(format),
    template: template
      .replaceAll('^n', path)
      .replaceAll('^N', `${path}.`)
      .replace(/\^(?=\d)/g, '%'),
    start: Math.max(start, 1),
  }
}

/** Gives each paragraph its number and heading level. It counts list items, so paragraphs must come in order. */
export function createParagraphStyles(heads: Map<number, Head>, numberings: Map<number, ListLevel[]>) {
  const counterOf = createListCounters()
  let outlineId = 1
  return {
    /** Each section names the numbering of its outline. */
    setOutline(id: number) {
      outlineId = id || 1
    },
    next(shapeId: number): ParagraphStyle {
      const head = heads.get(shapeId)
      if (head?.type === 'BULLET') return { label: '-' }
      if (head?.type !== 'OUTLINE' && head?.type !== 'NUMBER') return {}
      const id = head.type === 'OUTLINE' ? outlineId : head.id
      const label = counterOf(id).next(numberings.get(id) ?? [], head.level)
      return { label, headingLevel: head.type === 'OUTLINE' ? head.level + 1 : undefined }
    },
  }
}

const BOXED_ONE = 0xf02b1
const BRACKETS = new Map([
  [0xf0854, '『'],
  [0xf0855, '』'],
])

/** Hancom's fonts keep boxed numbers, some brackets and the Wingdings symbols at private code points. */
export const standardCharacters = (text: string) =>
  text.replace(/[\uf020-\uf0ff\u{f02b1}-\u{f02c4}\u{f0854}\u{f0855}]/gu, (character) => {
    const code = character.codePointAt(0) ?? 0
    if (code < BOXED_ONE) return symbolIn('Wingdings', code) ?? character
    return BRACKETS.get(code) ?? formatNumber(code - BOXED_ONE + 1, 'decimalEnclosedCircle')
  })
