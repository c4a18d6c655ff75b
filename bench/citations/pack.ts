import { existsSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { pathToFileURL } from 'node:url'

export interface CitationCase {
  id: string
  set: string
  lang: 'en' | 'ko'
  kind: 'supported' | 'unsupported' | 'removed'
  sentence: string
  sources: { title: string; text: string }[]
  supporting: number[]
}

export const PACKS = resolve(import.meta.dirname, '../../../shared/benchmarks/evidence')

/** A script of the packs. Where they are absent, this says so and ends the process. */
export function importFromPacks(file: string) {
  if (!existsSync(PACKS)) {
    console.log('Skipped: the evidence packs of ../shared are absent.')
    process.exit(0)
  }
  return import(pathToFileURL(join(PACKS, file)).href)
}

export async function loadCitationCases(): Promise<CitationCase[]> {
  const { loadCitations } = await importFromPacks('packs.mjs')
  return loadCitations(join(PACKS, 'dev/citations'))
}
