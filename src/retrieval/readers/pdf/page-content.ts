import type { Box } from './geometry.ts'

export interface Style {
  font: string
  size: number
  bold: boolean
  italic: boolean
  struck: boolean
  /** As 0xRRGGBB. */
  color: number
}

/** Characters in one style with no space between them. */
export interface Word extends Box {
  text: string
  baseline: number
  style: Style
  /** Its place in the order in which the page is drawn. */
  order: number
  /** The file has a space character after it. */
  spaceAfter: boolean
  /** It does not run in the page's main direction. Such a word holds its whole line. */
  turned?: boolean
}

/** The words of lines or cells. `flatMap` takes ten times as long. */
export function wordsIn(groups: readonly { words: Word[] }[]): Word[] {
  const all: Word[] = []
  for (const { words } of groups) for (const word of words) all.push(word)
  return all
}

export interface Fill extends Box {
  color: number
}

/** What a page draws, turned so that most of its text is upright. The layout is worked out from this alone. */
export interface PageContent {
  box: Box
  words: Word[]
  /** Horizontal and vertical lines. */
  rules: Box[]
  /** Filled rectangles. */
  fills: Fill[]
}

export const WHITE = 0xffffff

/** Stands for a character whose font does not say which one it is. */
export const UNKNOWN = '\ufffd'

/** A word's box, from its baseline. A font's own ascent and descent are too often wrong. */
export const ASCENT = 0.75
export const DESCENT = 0.2
