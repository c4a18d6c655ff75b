import { type Appearance, type Fill, isBlank, WHITE } from '../document/visibility.ts'

/** The values of the control words that say how a run, or its paragraph, is drawn. */
export type Drawing = Readonly<Record<string, number | undefined>>

export const RUN_DRAWING =
  /^(cf|fs|highlight|cb|chcbpat|chshdng|chbg(?:dk)?(?:horiz|vert|[fb]diag|d?cross)|outl|shad|embo|impr)$/
export const PARAGRAPH_DRAWING = /^(cbpat|shading|bg(?:dk)?(?:horiz|vert|[fb]diag|d?cross))$/

const FLOATING = /\\(shp|do|background|absw)(?![a-z])/
/** A row's shading may be given after its text, so all tables of a file are judged together. */
const CELL_SHADING =
  /\\(?:(?:cl|tr|tscell)cbpat(?:raw)?(\d+)|(?:clshdng(?:raw)?|trshdng|trpat|tscellpct)[1-9]|(?:cl|tr|rawcl)bg[a-z])/g

const hasPattern = (drawing: Drawing) =>
  Object.keys(drawing).some((word) => /shdng|shading|bg/.test(word) && drawing[word])

function colorOf(entry: string): Fill {
  const channels = ['red', 'green', 'blue'].map((name) => new RegExp(`\\\\${name}(\\d+)`).exec(entry)?.[1])
  if (channels.includes(undefined)) return 'transparent'
  return channels.reduce((color, value) => (color << 8) | (Number(value) & 0xff), 0)
}

/** A file's colours. An empty entry of its table is the automatic colour of text, and no colour as a fill. */
export function readRtfColors(source: string) {
  const table = (/\{\\colortbl([^{}]*)/.exec(source)?.[1] ?? '').split(';').map(colorOf)
  const fillAt = (number: number | undefined) => (number ? (table[number] ?? 'unknown') : 'transparent')
  const cellFills = new Set<Fill>()
  for (const [, number] of source.matchAll(CELL_SHADING)) cellFills.add(number ? fillAt(Number(number)) : 'unknown')
  const inTables: Fill[] = [...cellFills].every(isBlank) ? [] : ['unknown']

  return {
    page: (FLOATING.test(source) ? 'unknown' : WHITE) as Fill,
    appearanceOf(run: Drawing): Appearance {
      const color = table[run.cf ?? -1]
      const hasEffect = run.outl || run.shad || run.embo || run.impr
      return {
        color: hasEffect || color === 'transparent' ? 'unknown' : color,
        size: (run.fs ?? 0) / 2,
        fills: hasPattern(run) ? ['unknown'] : [run.highlight, run.cb, run.chcbpat].map(fillAt),
      }
    },
    layersOf: (paragraph: Drawing, isInTable: boolean): Fill[] => [
      hasPattern(paragraph) ? 'unknown' : fillAt(paragraph.cbpat),
      ...(isInTable ? inTables : []),
    ],
  }
}
