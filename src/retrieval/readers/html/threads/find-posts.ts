import type { Block } from '../blocks.ts'
import type { FlatDom, Node } from '../flat-dom.ts'
import { ATTRIBUTE } from '../tags.ts'
import { type Part, RANK } from './post-parts.ts'

const POST_TYPE = /schema\.org\/(Question|Answer|Comment|DiscussionForumPosting|SocialMediaPosting)$/
/** How far above its byline or its text a post's element may be. */
const MAX_LEVELS = 16
/** Only this many of the most repeated templates are tried. */
const MAX_TEMPLATES = 12

export const postTypeOf = (dom: FlatDom, node: Node): string | undefined =>
  POST_TYPE.exec(dom.attribute(node, ATTRIBUTE.itemtype))?.[1]

/** Counts how many of some nodes lie inside an element, in constant time. */
function counter(dom: FlatDom, nodes: Node[]): (element: Node) => number {
  const before = new Int32Array(dom.nodes.length + 1)
  for (const { index } of nodes) before[index + 1] = (before[index + 1] ?? 0) + 1
  for (let at = 1; at < before.length; at++) before[at] = (before[at] ?? 0) + (before[at - 1] ?? 0)
  return ({ index, end }) => (before[end] ?? 0) - (before[index] ?? 0)
}

/** The element of each post, in source order: from microdata, or else from a byline that repeats. */
export function findPosts(dom: FlatDom, parts: Part[], prose: Block[]): Node[] {
  const nodesOf = (...kinds: Part['kind'][]) => parts.filter(({ kind }) => kinds.includes(kind)).map(({ node }) => node)
  const texts = [...nodesOf('body'), ...prose.map(({ holder }) => holder)].sort((a, b) => a.index - b.index)
  const [authorsIn, datesIn, textsIn] = [
    counter(dom, nodesOf('author')),
    counter(dom, nodesOf('date')),
    counter(dom, texts),
  ]
  const typed = dom.nodes.filter((node) => node.size > 0 && postTypeOf(dom, node) && textsIn(node) > 0)
  const stated = [...typed, ...untypedComments(dom, typed).filter((node) => authorsIn(node) > 0)].sort(
    (a, b) => a.index - b.index,
  )
  const worth = (posts: Node[]) =>
    posts.reduce(
      (sum, post) => sum + (textsIn(post) > 0 ? Math.min(authorsIn(post), 1) + Math.min(datesIn(post), 1) + 1 : 0),
      0,
    )
  const repeated = templatesOf(dom, parts)
    .map((bylines) => containersOf(dom, bylines).filter((post) => textsIn(post) > 0))
    .filter((posts) => posts.length > 1)
    .reduce((best, posts) => (worth(posts) > worth(best) ? posts : best), [])
  const posts =
    stated.length > 1 && 2 * stated.length >= repeated.length ? stated : repeated.length > 0 ? repeated : stated

  // The opening post often has a template of its own, and a lone reply repeats nothing.
  const postsIn = counter(dom, posts)
  const others: Node[] = []
  let next = 0
  let covered = 0
  for (const text of texts) {
    for (let post = posts[next]; post && post.index <= text.index; post = posts[++next])
      covered = Math.max(covered, post.end)
    if (text.index < covered) continue
    let node = text.parent
    for (
      let level = 0;
      node && level < MAX_LEVELS && !(authorsIn(node) > authorsIn(text) && datesIn(node) > 0);
      level++
    )
      node = node.parent
    if (!node || postsIn(node) > 0 || authorsIn(node) === 0 || datesIn(node) === 0 || node.index < covered) continue
    others.push(node)
    covered = node.end
  }
  return [...posts, ...others].sort((a, b) => a.index - b.index)
}

/** A question and its answers may have microdata where the comments under them have only a name. */
function untypedComments(dom: FlatDom, typed: Node[]): Node[] {
  const types = typed.map((node) => postTypeOf(dom, node))
  const question = typed[types.indexOf('Question')]
  if (!question || types.includes('Comment')) return []
  return dom.subtree(question).filter((node) => node.tag.name === 'li' && /^comment(?:\s|$)/.test(dom.className(node)))
}

/** The authors and dates that stand at the same place in a template. Replies may be nested to any depth. */
function templatesOf(dom: FlatDom, parts: Part[]): Node[][] {
  const templates = new Map<string, Node[]>()
  const step = (node: Node | undefined) =>
    node ? `${node.tag.name}.${/[a-z_-]+/i.exec(dom.attribute(node, ATTRIBUTE.class, 40))}` : ''
  for (const { kind, node, rank } of parts) {
    if (kind !== 'author' && kind !== 'date') continue
    const key = `${kind} ${rank > RANK.likely} ${node.tag.name} ${step(node.parent)} ${step(node.parent?.parent)}`
    const nodes = templates.get(key) ?? []
    if (nodes.at(-1) !== node && nodes.push(node) === 1) templates.set(key, nodes)
  }
  return [...templates.values()]
    .filter((nodes) => nodes.length > 1)
    .sort((a, b) => b.length - a.length)
    .slice(0, MAX_TEMPLATES)
}

/** For each byline, the largest element that holds no other. */
function containersOf(dom: FlatDom, bylines: Node[]): Node[] {
  return bylines.map((byline, at) => {
    const neighbours = [bylines[at - 1], bylines[at + 1]]
    let node = byline
    for (let level = 0; level < MAX_LEVELS; level++) {
      const { parent } = node
      if (!parent || parent === dom.root || neighbours.some((other) => other && parent.contains(other))) break
      node = parent
    }
    return node
  })
}
