import type { Tokenizer } from 'htmlparser2'
import { readHtml, type Truth } from '../../training/extract/pack.ts'
import type { Ours } from './ours.ts'
import { cpuMilliseconds, type Page, type Peer } from './peers.ts'

const [TIMED_PAGES, WARM_UP_PAGES, ROUNDS] = [200, 300, 5]
const [PEER_PAGES, PEER_WARM_UP_PAGES] = [25, 5]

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
function timeOf(read: (page: Page) => unknown, pages: Page[]): number {
  const start = cpuMilliseconds()
  for (const page of pages) read(page)
  return (cpuMilliseconds() - start) / pages.length
}

const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1]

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
  const printRow = (name: string, count: number, time: number, floor: number, own: number) =>
    console.log(
      `| ${name} | ${count} | ${time.toFixed(2)} | ${(time / floor).toFixed(1)} | ${(time / own).toFixed(1)} |`,
    )

  console.log(
    '| Mean CPU | Pages | ms a page | Times the tokenizer | Times Doornote |\n| --- | ---: | ---: | ---: | ---: |',
  )
  const [floor, own] = sideBySide(timed)
  printRow("htmlparser2's bare tokenizer", timed.length, floor, floor, own)
  printRow('Doornote', timed.length, own, floor, own)
  printRow('Doornote, first pages of a process', warmUp.length, cold, coldFloor, cold)
  const few = timed.slice(0, PEER_PAGES)
  const [fewFloor, fewOwn] = sideBySide(few)
  for (const [name, peer] of Object.entries(peers)) {
    await peer(warmUp.slice(0, PEER_WARM_UP_PAGES))
    printRow(name, few.length, (await peer(few)).milliseconds / few.length, fewFloor, fewOwn)
  }
}
