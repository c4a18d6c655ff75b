import { execFileSync } from 'node:child_process'
import { printTable } from '../report.ts'
import { BUNDLE } from './ours.ts'

/** Awkward pages, as a start and a part that is repeated up to the size wanted. */
const SHAPES: Record<string, [start: string, repeated: string]> = {
  paragraphs: ['', '<p>The river rose in the night, and the town was <b>ready</b> for it.</p>'],
  'nested elements': ['', '<div class="a">some words <span>'],
  'nested lists and quotes': ['', '<ul><li>an item<blockquote>a quote'],
  'nested tables': ['', '<table><tr><td>one<td>two'],
  'one long table': ['<table><tr><th>City<th>Year<th>People', '<tr><td>Busan<td>2024<td>3,280,000'],
  'one wide row with spans': ['<table><tr><th>a<th>b<tr>', '<td colspan=999 rowspan=999>cell'],
  'one long thread': [
    '',
    '<div><a class="username" href="/u/ada">ada</a> 2024-03-05<div class="post-text">It held.</div></div>',
  ],
  'one long listing': ['<table>', '<tr><td class="blob-num">1<td class="blob-code">  depth = 12'],
  'folded texts': ['', '<p>Rules.<span hidden>More rules.</span><button>Read more</button>'],
  'stray end tags': ['<table><td>', '<i>word </b></div></section>'],
}
const SIZES = [500_000, 5_000_000]

/** Each page is read in a process of its own, so that its peak memory can be told. */
const MEASURE = `
  const [bundle, start, repeated, size] = process.argv.slice(1)
  const { htmlToMarkdown } = await import(bundle)
  const page = (length) => Buffer.from(start + repeated.repeat(length / repeated.length)).toString()
  for (let round = 0; round < 5; round++) htmlToMarkdown(page(20000))
  const html = page(Number(size))
  const [memory, cpu] = [process.resourceUsage().maxRSS, process.cpuUsage()]
  htmlToMarkdown(html)
  const { user, system } = process.cpuUsage(cpu)
  console.log(Math.round((user + system) / 1000), 'ms,', Math.round((process.resourceUsage().maxRSS - memory) / 1024), 'MB')`

export function printGrowth(): void {
  const measure = (shape: string[], size: number) =>
    execFileSync(process.execPath, ['--input-type=module', '-e', MEASURE, BUNDLE, ...shape, String(size)], {
      encoding: 'utf8',
    }).trim()
  printTable(
    ['CPU and added peak memory', ...SIZES.map((size) => `${size / 1e6} MB`)],
    Object.entries(SHAPES).map(([name, shape]) => [name, ...SIZES.map((size) => measure(shape, size))]),
  )
}
