import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { sharedData } from '../shared.ts'

export interface Case {
  id: string
  set: string
  lang: 'en' | 'ko'
  query: string
  documents: { title: string; text: string }[]
  goldDocument: number
  gold: { spans: [number, number][]; need: number }[]
}

interface Recall {
  recall: number
  overBudget: number
  notVerbatim: number
}

export interface Scores {
  sets: Record<string, Recall>
  languages: Record<string, Recall>
  all: Recall
}

export interface Pack {
  cases: Case[]
  /** The characters that stand for a budget of tokens in each language. */
  BUDGET: Record<number, Record<Case['lang'], number>>
  charge(passage: string, lang: Case['lang']): number
  scoreEvidence(cases: Case[], predictions: { id: string; passages: string[] }[], budget: number): Scores
}

/** The evidence pack with its own scorer. */
export async function openPack(folder = sharedData('evidence')): Promise<Pack> {
  const load = (file: string) => import(pathToFileURL(join(folder, file)).href)
  const { loadEvidence } = await load('packs.mjs')
  return { ...(await load('score-evidence.mjs')), cases: loadEvidence(join(folder, 'dev/evidence')) }
}
