import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Case } from '../passages/pack.ts'

export interface PooledDocument {
  id: number
  title: string
  text: string
  lang: Case['lang']
}

/** Every document of every case, once, by its text. */
export function poolOf(cases: Case[]): Map<string, PooledDocument> {
  const pool = new Map<string, PooledDocument>()
  for (const { documents, lang } of cases) {
    for (const { title, text } of documents) if (!pool.has(text)) pool.set(text, { id: pool.size, title, text, lang })
  }
  return pool
}

export const markdownOf = ({ title, text }: PooledDocument) => `# ${title}\n\n${text}\n`

// Letters only: a number in a file's name would match the years and counts that queries hold.
export const fileNameOf = (id: number) => `d${[...String(id)].map((digit) => 'bcdfghjklm'[Number(digit)]).join('')}x.md`

export function writePool(folder: string, pool: PooledDocument[]): void {
  mkdirSync(folder, { recursive: true })
  for (const document of pool) writeFileSync(join(folder, fileNameOf(document.id)), markdownOf(document))
}

/**
 * Files of ten passages each, of words drawn from the pool. Every word is as common as in real text, so a query meets
 * as many passages as it would in a real collection of this size, but no answer is there twice.
 */
export function writeFiller(folder: string, pool: PooledDocument[], passages: number): void {
  const wordsOf = (lang: string) => pool.filter((one) => one.lang === lang).flatMap(({ text }) => text.split(/\s+/))
  const languages = [
    { words: wordsOf('en'), length: 550 },
    { words: wordsOf('ko'), length: 180 },
  ]
  let seed = 1
  mkdirSync(folder, { recursive: true })
  for (let file = 0; file * 10 < passages; file++) {
    const { words, length } = languages[file % 2]
    const draw = (characters: number) => {
      let text = ''
      while (text.length < characters) {
        seed = (seed * 48271) % 2147483647
        text += `${words[seed % words.length]} `
      }
      return text.trim()
    }
    const sections = Array.from({ length: 10 }, () => `## ${draw(10)}\n\n${draw(length)}\n`)
    writeFileSync(join(folder, fileNameOf(file)), sections.join('\n'))
  }
}
