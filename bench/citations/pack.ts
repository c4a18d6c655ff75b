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
}

export const PACKS = sharedData('evidence')

export const importFromPacks = (file: string) => import(pathToFileURL(join(PACKS, file)).href)

export async function loadCitationCases(): Promise<CitationCase[]> {
  const { loadCitations } = await importFromPacks('packs.mjs')
  return loadCitations(join(PACKS, 'dev/citations'))
}
