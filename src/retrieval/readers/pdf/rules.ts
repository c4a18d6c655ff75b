import { type Box, centerX, centerY, hasPoint, heightOf, widthOf } from './geometry.ts'
import { groupBy, runsOf, unionFind } from './grouping.ts'
import { type Fill, WHITE } from './page-content.ts'

/** A horizontal rule is at a height, and runs from left to right. A vertical one is the other way round. */
export interface Rule {
  at: number
  from: number
  to: number
}

export interface Rules {
  horizontal: Rule[]
  vertical: Rule[]
}

/** Lines that are no further apart, in points, are one line. */
export const SNAP = 2.5
const MIN_LENGTH = 5
/** A page with more is a map or a drawing. */
export const MAX_RULES = 2000
const MAX_FILLS = 3000

/** A page's lines, and the edges of its shaded cells. Dashes and pieces are joined. */
export function rulesOf(lines: Box[], fills: Fill[]): Rules {
  const all = [...lines, ...(fills.length > MAX_FILLS ? [] : edgesOf(fills))]
  const isHorizontal = (box: Box) => widthOf(box) >= heightOf(box)
  const isDot = (box: Box) => Math.max(widthOf(box), heightOf(box)) < 1.5
  const horizontal = all.filter((box) => isHorizontal(box) || isDot(box))
  const vertical = all.filter((box) => !isHorizontal(box) || isDot(box))
  return {
    horizontal: joinRules(horizontal.map((box) => ({ at: centerY(box), from: box.left, to: box.right }))),
    vertical: joinRules(vertical.map((box) => ({ at: centerX(box), from: box.top, to: box.bottom }))),
  }
}

/** A cell is often shaded in several pieces, so an edge counts only where the colour changes. */
function edgesOf(fills: Fill[]): Box[] {
  const shaded = fills.filter(({ color }) => color !== WHITE)
  return [...groupBy(shaded, ({ color }) => color).values()].flatMap((alike) =>
    alike.flatMap((fill) => {
      const { left, top, right, bottom } = fill
      const isEdge = (x: number, y: number) => !alike.some((other) => hasPoint(other, x, y))
      return [
        isEdge(centerX(fill), top - 0.3) ? { left, right, top, bottom: top } : [],
        isEdge(centerX(fill), bottom + 0.3) ? { left, right, top: bottom, bottom } : [],
        isEdge(left - 0.3, centerY(fill)) ? { left, right: left, top, bottom } : [],
        isEdge(right + 0.3, centerY(fill)) ? { left: right, right, top, bottom } : [],
      ].flat()
    }),
  )
}

function joinRules(rules: Rule[]): Rule[] {
  const sorted = rules.sort((a, b) => a.at - b.at)
  const joined: Rule[] = []
  for (const level of runsOf(sorted, (_, rule, [first = rule]) => rule.at - first.at <= SNAP)) {
    let open: Rule | undefined
    for (const rule of level.sort((a, b) => a.from - b.from)) {
      if (open && rule.from <= open.to + SNAP) open.to = Math.max(open.to, rule.to)
      else {
        open = { ...rule }
        joined.push(open)
      }
    }
  }
  const long = joined.filter(({ from, to }) => to - from >= MIN_LENGTH)
  return long.length > MAX_RULES ? [] : long
}

const reaches = (rule: Rule, at: number) => at >= rule.from - SNAP && at <= rule.to + SNAP

/** The sets of rules that touch one another. */
export function connectedRules({ horizontal, vertical }: Rules): Rules[] {
  const sets = unionFind(horizontal.length + vertical.length)
  for (const [h, across] of horizontal.entries())
    for (const [v, down] of vertical.entries())
      if (reaches(across, down.at) && reaches(down, across.at)) sets.union(h, horizontal.length + v)
  const across = groupBy(horizontal.entries(), ([index]) => sets.find(index))
  const down = groupBy(vertical.entries(), ([index]) => sets.find(horizontal.length + index))
  return [...down].flatMap(([set, members]) => {
    const crossing = across.get(set)
    return crossing ? { horizontal: crossing.map(([, rule]) => rule), vertical: members.map(([, rule]) => rule) } : []
  })
}
