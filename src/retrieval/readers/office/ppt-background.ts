import { backgroundOf, type Fill } from '../document/visibility.ts'
import { isBackground, shapeFillOf, shapesIn } from './office-art.ts'
import type { PptRecord } from './ppt-records.ts'

const RECORD = { SlideAtom: 1007, MainMaster: 1016, ColorScheme: 2032 }
const [MASTER_SCHEME, MASTER_BACKGROUND] = [2, 4]
const CURRENT_SCHEME = 1

const schemeOf = (page: PptRecord | undefined) =>
  page?.children.find(({ type, instance }) => type === RECORD.ColorScheme && instance === CURRENT_SCHEME)?.data

/** A slide's colour scheme, and the colour behind all its text: unknown if a shape on it or its master has another. */
export function colorsOf(slide: PptRecord | undefined, masters: ReadonlyMap<number, PptRecord | undefined>) {
  const atom = slide?.children.find(({ type, data }) => type === RECORD.SlideAtom && data.length > 20)?.data
  const [master, follows = 0] = [atom && masters.get(atom.readUInt32LE(12)), atom?.[20]]
  const scheme = schemeOf(follows & MASTER_SCHEME ? master : slide)
  const base = shapesIn(follows & MASTER_BACKGROUND ? master : slide).find(isBackground)
  const fills = [master, slide]
    .flatMap(shapesIn)
    .flatMap((shape) => (isBackground(shape) ? [] : shapeFillOf(shape, scheme)))
  const background: Fill =
    base && master?.type === RECORD.MainMaster ? backgroundOf(shapeFillOf(base, scheme), fills) : 'unknown'
  return { scheme, background }
}
