import { appendFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { SETTLE_MS } from '../../src/retrieval/collections/watch/index-settled.worker.ts'
import { scratch } from '../kit/scratch.ts'

const CHANGING = ['a', 'b', 'c', 'd', 'e', 'f', 'g', 'h']
const PAUSE_MS = 250
const HALF_WRITTEN_MS = 20
const DELETED_SHARE = 0.2

export const LEDGER_SEARCH = { query: 'ledger', collections: ['hr'], max_results: 20 }

const opening = (name, edition) => `Ledger ${name} opens with edition ${edition}`
const closing = (edition) => ` and closes with edition ${edition}.`

/** The edition of each ledger in a search's text. That of a ledger whose halves differ is negative. */
export function editionsIn(text) {
  const found = text.matchAll(/Ledger (\w+) opens with edition (\d+)(?: and closes with edition (\d+))?/g)
  return new Map([...found].map(([, name, first, last]) => [name, first === last ? Number(first) : -first]))
}

/** Two folders of ledgers. Those in `main` are rewritten, in two steps, and deleted, except for the one named `fixed`. */
export function watchedFolder(random, count) {
  const whole = (name) => [`${name}.txt`, opening(name, 1) + closing(1)]
  const onDisk = new Map(['fixed', ...CHANGING].map((name) => [name, 1]))
  const main = scratch(Object.fromEntries([...onDisk.keys()].map(whole)))
  const seen = new Map()
  /** The editions that stayed half written for so long that the gateway may take them for whole. */
  const stalled = new Set()
  let isChanging = false
  let changing

  async function change(edition) {
    const name = random.pick(CHANGING)
    const file = join(main, `${name}.txt`)
    count('changes of files')
    onDisk.delete(name)
    if (random.chance(DELETED_SHARE)) return rmSync(file, { force: true })
    const startedAt = Date.now()
    stalled.add(edition)
    writeFileSync(file, opening(name, edition))
    await sleep(HALF_WRITTEN_MS)
    appendFileSync(file, closing(edition))
    if (Date.now() - startedAt < SETTLE_MS) stalled.delete(edition)
    onDisk.set(name, edition)
  }

  return {
    main,
    extra: scratch(Object.fromEntries([whole('extra')])),
    start() {
      isChanging = true
      changing = (async () => {
        for (let edition = 2; isChanging; edition++) await change(edition).then(() => sleep(PAUSE_MS))
      })()
    },
    async stop() {
      isChanging = false
      await changing
    },
    /** Call before a search. Gives the check of its text: nothing is lost or half written, and no edition goes back. */
    checkFromNow() {
      const least = new Map(seen)
      return (text) => {
        const editions = editionsIn(text)
        for (const [name, edition] of editions) seen.set(name, Math.max(edition, seen.get(name) ?? 0))
        const isSound = ([name, edition]) => edition >= (least.get(name) ?? 0) || stalled.has(-edition)
        return editions.has('fixed') && [...editions].every(isSound)
      }
    },
    isCurrent: (text) => ['fixed', ...CHANGING].every((name) => editionsIn(text).get(name) === onDisk.get(name)),
  }
}
