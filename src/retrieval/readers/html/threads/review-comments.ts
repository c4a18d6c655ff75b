import type { Block } from '../blocks.ts'
import type { FlatDom, Node } from '../flat-dom.ts'
import { findParts, type Part } from './post-parts.ts'
import type { Post, Thread } from './read-thread.ts'

type Chosen = Omit<Thread, 'owners'>

/** Adds the comments that stand between the lines of a diff, each under its heading. The classifier drops them. */
export function withReviewComments(dom: FlatDom, blocks: Block[], chosen: Chosen): Chosen {
  if (!blocks.some(({ remarkRow }) => remarkRow)) return chosen
  const [kept, posts] = [chosen.kept.slice(), chosen.posts.slice()]
  const comments = findComments(findParts(dom, blocks))
  let next = 0
  let isCodeKept = false
  for (const [at, { remarkRow, owner }] of blocks.entries()) {
    if (!remarkRow && owner.tag.name === 'table') isCodeKept = kept[at] === true
    if (!remarkRow) continue
    while ((comments[next]?.node.end ?? Number.POSITIVE_INFINITY) <= owner.index) next++
    const comment = comments[next]?.node.contains(owner) ? comments[next] : undefined
    kept[at] = isCodeKept && (comment !== undefined || owner.tag.name === 'p')
    posts[at] = comment
  }
  return { kept, posts }
}

/** Each body, with the author and the date that come last before it. */
function findComments(parts: Part[]): Post[] {
  const comments: Post[] = []
  let byline: Partial<Record<Part['kind'], string>> = {}
  let last: Node | undefined
  for (const { kind, node, value } of parts) {
    if (last?.contains(node)) continue
    if (kind !== 'body') byline[kind] = value
    else if (byline.author) {
      comments.push({ node, body: node, role: 'Comment', author: byline.author, date: byline.date })
      byline = {}
      last = node
    }
  }
  return comments
}
