import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { sharedData } from '../shared.ts'

export interface CitationCase {
  id: string
  set: string
  lang: 'en' | 'ko'
  kind: 'supported' | 'unsupported' | 'removed'
  sentence: string
  sources: { title: string; text: string }[]
  supporting: number[]
  /** Where the supporting sentences are in their source, if the set marks them. */
  goldSpans?: [number, number][]
}

export const PACKS = sharedData('evidence')

export const importFromPacks = (file: string) => import(pathToFileURL(join(PACKS, file)).href)

/** `across` has Korean claims over English sources. */
export async function loadCitationCases(pack: 'citations' | 'across' = 'citations'): Promise<CitationCase[]> {
  const { loadCitations } = await importFromPacks('packs.mjs')
  return loadCitations(join(PACKS, 'dev', pack))
}
