import { rounded } from '../report.ts'

export interface Group {
  title: string
  /** `value` is undefined where the contender cannot do the job. */
  bars: { name: string; value: number | undefined }[]
}

const WIDTH = 720
const LEFT = 190
const LONGEST = 450
const ROW = 20

/** Groups of horizontal bars as SVG. Each group has its own scale, which starts at zero. */
export function barChart(groups: Group[]): string {
  let y = 8
  const shapes = groups.flatMap(({ title, bars }) => {
    const most = Math.max(...bars.map(({ value = 0 }) => value))
    y += 1.3 * ROW
    const heading = `<text x="16" y="${y}" font-weight="600">${title}</text>`
    const rows = bars.map(({ name, value }) => {
      y += ROW
      const width = value ? Math.max(1, Math.round((LONGEST * value) / most)) : 0
      const fill = name === 'Doornote' ? '#1a6b5a' : '#b4bab6'
      return (
        `<text x="${LEFT - 8}" y="${y}" text-anchor="end">${name}</text>` +
        `<rect x="${LEFT}" y="${y - 11}" width="${width}" height="13" fill="${fill}"/>` +
        `<text x="${LEFT + width + 6}" y="${y}">${value ? `${rounded(value)} ms` : 'cannot'}</text>`
      )
    })
    return [heading, ...rows]
  })
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${y + ROW}" font-family="sans-serif" font-size="13" fill="#1d2421">`,
    '<title>CPU time for one request</title>',
    '<rect width="100%" height="100%" rx="8" fill="#fff"/>',
    ...shapes,
    '</svg>\n',
  ].join('\n')
}
