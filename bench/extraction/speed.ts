import type { Tokenizer } from 'htmlparser2'
import { readHtml, type Truth } from '../../training/extract/pack.ts'
import { cpuOf, median, printTable } from '../report.ts'
import type { Ours } from './ours.ts'
import type { Page, Peer } from './peers.ts'

const [TIMED_PAGES, WARM_UP_PAGES, ROUNDS] = [200, 300, 5]
const [PEER_PAGES, PEER_WARM_UP_PAGES] = [50, 10]

const nothing = () => {}
const IDLE = {
  onattribdata: nothing,
  onattribentity: nothing,
  onattribend: nothing,
  onattribname: nothing,
  oncdata: nothing,
  onclosetag: nothing,
  oncomment: nothing,
  ondeclaration: nothing,
  onend: nothing,
  onopentagend: nothing,
  onopentagname: nothing,
  onprocessinginstruction: nothing,
  onselfclosingtag: nothing,
  ontext: nothing,
  ontextentity: nothing,
}

/** A second copy of the tokenizer's module, so that our callbacks do not slow the floor down, nor its callbacks us. */
const floorUrl = `${import.meta.resolve('htmlparser2').replace(/index\.js$/, 'Tokenizer.js')}?floor`
const Floor: typeof Tokenizer = (await import(floorUrl)).default

function tokenize({ html }: Page): void {
  const tokenizer = new Floor({}, IDLE)
  tokenizer.write(html)
  tokenizer.end()
}

/** Milliseconds of CPU a page, in all threads. */
const timeOf = (read: (page: Page) => unknown, pages: Page[]): number => cpuOf(() => pages.forEach(read)) / pages.length

export async function printSpeed(
  pack: string,
  truths: Truth[],
  ours: Ours,
  peers: Record<string, Peer>,
): Promise<void> {
  const pages = truths
    .filter((truth) => truth.scripts)
    .slice(0, TIMED_PAGES + WARM_UP_PAGES)
    .map((truth) => ({ url: truth.url, html: readHtml(pack, truth) }))
  const [timed, warmUp] = [pages.slice(0, TIMED_PAGES), pages.slice(TIMED_PAGES)]
  const read = ({ html, url }: Page) => ours.htmlToMarkdown(html, { url })
  const coldFloor = timeOf(tokenize, warmUp)
  const cold = timeOf(read, warmUp)
  const sideBySide = (sample: Page[]) => {
    const rounds = Array.from({ length: ROUNDS }, () => [timeOf(tokenize, sample), timeOf(read, sample)])
    return [0, 1].map((column) => median(rounds.map((round) => round[column])))
  }
  const row = (name: string, { length }: Page[], time: number, floor: number, own: number) => [
    name,
    length,
    time.toFixed(2),
    ...[floor, own].map((other) => (time / other).toFixed(1)),
  ]

  const [floor, own] = sideBySide(timed)
  const rows = [
    row("htmlparser2's bare tokenizer", timed, floor, floor, own),
    row('Doornote', timed, own, floor, own),
    row('Doornote, first pages of a process', warmUp, cold, coldFloor, cold),
  ]
  const few = timed.slice(0, PEER_PAGES)
  const [fewFloor, fewOwn] = sideBySide(few)
  for (const [name, peer] of Object.entries(peers)) {
    await peer(warmUp.slice(0, PEER_WARM_UP_PAGES))
    rows.push(row(name, few, (await peer(few)).milliseconds / few.length, fewFloor, fewOwn))
  }
  printTable(['Mean CPU', 'Pages', 'ms a page', 'Times the tokenizer', 'Times Doornote'], rows)
}
