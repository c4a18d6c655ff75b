import type { PostDetails } from '../../../../core/post-heading.ts'
import type { Block } from '../blocks.ts'
import type { Selection } from '../classifier/select-blocks.ts'
import type { FlatDom, Node } from '../flat-dom.ts'
import type { Head } from '../metadata.ts'
import { ATTRIBUTE, TEXT } from '../tags.ts'
import { commentsUnderArticle } from './article-comments.ts'
import { findPosts, postTypeOf } from './find-posts.ts'
import { findParts, type Part, RANK } from './post-parts.ts'

export interface Post extends PostDetails {
  node: Node
  body: Node | undefined
}

/** What is kept of a thread, and for each kept block the post that it is in. */
export interface Thread {
  kept: boolean[]
  posts: (Post | undefined)[]
  /** For each block, kept or not, the post whose element holds it. */
  owners: (Post | undefined)[]
}

interface Draft {
  node: Node
  outer: Draft | undefined
  parts: Part[]
  /** The positions of its blocks, without those of the posts inside it. */
  blocks: number[]
}

const ACCEPTED_CLASS =
  /(?:^|\s)(?:\w+-+)?(?:accepted(?:-answer|-solution)?|best-?answer|solution|chosen-answer)(?:\s|$)/i
/** Between and after the posts, a shorter text is a button or a count. */
const MIN_PROSE_LENGTH = 80
const QUOTE_LEVELS = 6

/** Cuts a thread into its posts. An article has none, and loses the comments under it. Nothing for any other page. */
export function readThread(dom: FlatDom, head: Head, blocks: Block[], selection: Selection): Thread | undefined {
  const isDeclared = head.linked.types.some((type) => /^(?:QAPage|DiscussionForumPosting)$/.test(type))
  if (!isDeclared && !(isBlog(head) ? selection.isForum : selection.mayBeThread)) return undefined
  const parts = findParts(dom, blocks)
  if (!parts.some(({ kind }) => kind === 'author' || kind === 'date')) return undefined
  const isProse = (block: Block, at: number) =>
    selection.kept[at] && block.level === 0 && block.linked < 0.5 && block.text.length > 30
  // On a site that shares links, the first post may be only its link.
  const link = blocks.findIndex(
    ({ level, linked, text, owner }) =>
      !level &&
      linked > 0.5 &&
      text.length > 12 &&
      !owner.inBoilerplate &&
      head.title.startsWith(text.replace(/ \([^()]*\)$/, '')),
  )
  const drafts = assign(
    findPosts(
      dom,
      parts,
      blocks.filter((block, at) => isProse(block, at) || at === link),
    ),
    parts,
    blocks,
  )
  const isQuestion = drafts.some(({ node }) => /Question|Answer/.test(postTypeOf(dom, node) ?? ''))
  const comments = isDeclared || isQuestion ? undefined : commentsUnderArticle(dom, drafts, blocks, selection.isForum)
  if (comments) {
    const dropped = new Set(comments.flatMap((draft) => draft.blocks))
    return { kept: selection.kept.map((is, at) => is && !dropped.has(at)), posts: [], owners: [] }
  }
  const isForum =
    isDeclared ||
    isQuestion ||
    selection.isForum ||
    drafts.some(({ node }) => postTypeOf(dom, node) === 'DiscussionForumPosting')

  const { found, kept, posts, owners } = readPosts(
    dom,
    drafts,
    blocks,
    selection.kept.map((is, at) => is || (at === link && drafts[0]?.blocks.includes(at) === true)),
    { isForum, isQuestion },
  )
  const [first] = found
  const chosen = kept.map((is, at) => is && selection.kept[at] === true)
  if (
    !first ||
    !(isForum || (!drafts.some((draft) => isTeaser(draft, blocks)) && isDiscussion(found, blocks, chosen, posts)))
  )
    return undefined
  first.state = parts.find(({ kind, node }) => kind === 'state' && node.index < (first.body ?? first.node).end)?.value
  const start = posts.indexOf(first)
  for (let at = 0; at < start; at++) kept[at] &&= blocks[at]?.text.toLowerCase() !== first.state
  return {
    posts,
    owners,
    kept: kept.map(
      (is, at) => is && (at < start || posts[at] !== undefined || (blocks[at]?.text.length ?? 0) >= MIN_PROSE_LENGTH),
    ),
  }
}

const isBlog = ({ linked, meta }: Head): boolean =>
  linked.types.some((type) => /^(?:NewsArticle|BlogPosting)$/.test(type)) ||
  /^WordPress/.test(meta.get('generator') ?? '')

/** Of each post only the text is kept, since its heading gives the rest. */
function readPosts(
  dom: FlatDom,
  drafts: Draft[],
  blocks: Block[],
  chosen: boolean[],
  { isForum, isQuestion }: { isForum: boolean; isQuestion: boolean },
) {
  const posts = new Array<Post | undefined>(blocks.length).fill(undefined)
  const owners = posts.slice()
  const kept = chosen.slice()
  const found: Post[] = []
  const earlier = new Set<string>()
  for (const draft of drafts) {
    const post = describe(dom, draft, isQuestion)
    const text = withoutRepeatedQuotes(textOf(draft, post, blocks, chosen), blocks, chosen, earlier)
    if (text.length === 0) continue
    if (isForum) post.author ||= nameAbove(draft, text[0] ?? 0, blocks)
    if (found.length === 0 && post.role === 'Comment') post.role = 'Question'
    found.push(post)
    for (const at of draft.blocks) {
      if (blocks[at]?.level === 1 && at < (text[0] ?? 0)) continue
      kept[at] = false
      owners[at] = post
    }
    for (const at of text) {
      earlier.add(blocks[at]?.text ?? '')
      kept[at] = true
      posts[at] = post
    }
  }
  return { found, kept, posts, owners }
}

/** Where nothing says that the page is a forum: several signed posts, with little else. */
function isDiscussion(found: Post[], blocks: Block[], kept: boolean[], posts: Thread['posts']): boolean {
  const signed = found.filter(({ author, date, body }) => author && (date || body))
  if (signed.length < 2 || signed.length < 0.7 * found.length) return false
  const lengthWhere = (test: (at: number) => unknown) =>
    blocks.reduce((sum, { text, level }, at) => sum + (kept[at] && !level && test(at) ? text.length : 0), 0)
  const rest = lengthWhere((at) => !posts[at])
  return rest < 200 || (rest < 1000 && lengthWhere((at) => posts[at]) > 5 * rest)
}

/** A card of a blog's index has a byline too, but also a heading that leads to its article. */
const isTeaser = ({ blocks: own, parts }: Draft, blocks: Block[]): boolean =>
  own.some((at) => {
    const { level = 0, linked = 0, text = '' } = blocks[at] ?? {}
    return (
      level > 0 && linked > 0.5 && text.length > 15 && !parts.slice(0, 20).some(({ value }) => text.includes(value))
    )
  })

/** Gives each part and each block to the innermost post that holds it. */
function assign(nodes: Node[], parts: Part[], blocks: Block[]): Draft[] {
  const drafts: Draft[] = nodes.map((node) => ({ node, outer: undefined, parts: [], blocks: [] }))
  const walker = () => {
    let next = 0
    let open: Draft | undefined
    const leaveUntil = (node: Node) => {
      while (open && !open.node.contains(node)) open = open.outer
    }
    return (node: Node) => {
      for (let draft = drafts[next]; draft && draft.node.index <= node.index; draft = drafts[++next]) {
        leaveUntil(draft.node)
        draft.outer = open
        open = draft
      }
      leaveUntil(node)
      return open
    }
  }
  const [ownerOfPart, ownerOfBlock] = [walker(), walker()]
  for (const part of parts) ownerOfPart(part.node)?.parts.push(part)
  for (const [at, block] of blocks.entries()) ownerOfBlock(startOf(block))?.blocks.push(at)
  return drafts
}

const startOf = ({ pieces, holder }: Block): Node =>
  pieces.find((piece) => piece.tag === TEXT && piece.size > 0) ?? holder

/** Where no markup names a post's author, a forum gives the name first. */
function nameAbove(draft: Draft, text: number, blocks: Block[]): string | undefined {
  const isName = (name: string) =>
    name.length <= 25 &&
    /^\p{L}[^:#]*$/u.test(name) &&
    !draft.parts.some(({ kind, value }) => kind === 'date' && name.includes(value))
  return draft.blocks
    .filter((at) => at < text)
    .slice(0, 3)
    .map((at) => blocks[at]?.text.split(' · ', 1)[0] ?? '')
    .find(isName)
}

/** Forums quote the whole post that is answered. That is left out, unless the classifier takes it for content. */
function withoutRepeatedQuotes(text: number[], blocks: Block[], kept: boolean[], earlier: Set<string>): number[] {
  const quoteOf = (at: number) => {
    let node = blocks[at]?.owner
    for (let level = 0; node && level < QUOTE_LEVELS; level++, node = node.parent)
      if (node.tag.name === 'blockquote') return node
    return undefined
  }
  const repeated = new Set(text.filter((at) => !kept[at] && earlier.has(blocks[at]?.text ?? '')).map(quoteOf))
  repeated.delete(undefined)
  return repeated.size === 0 ? text : text.filter((at) => !repeated.has(quoteOf(at)))
}

function describe(dom: FlatDom, { node, parts }: Draft, isQuestion: boolean): Post {
  const best = (kind: Part['kind'], among: Part[]) =>
    among.reduce<Part | undefined>(
      (most, part) => (part.kind === kind && part.rank > (most?.rank ?? 0) ? part : most),
      undefined,
    )
  // Some forums give the name of a body to the element that holds the byline too.
  const byline = [best('author', parts), best('date', parts)].filter((part) => part !== undefined)
  const bodies = parts.filter(
    ({ kind, rank, node }) =>
      kind === 'body' && (rank === RANK.stated || !byline.some((part) => node.contains(part.node))),
  )
  const wraps = ({ rank, node }: Part, inner?: Part) =>
    rank === RANK.named &&
    inner?.rank === RANK.named &&
    node.contains(inner.node) &&
    !bodies.some((other) => other.node.index >= inner.node.end && node.contains(other.node))
  const body = bodies.slice(0, 5).find((part, at) => !wraps(part, bodies[at + 1]))?.node
  const outside = parts.filter((part) => !body?.contains(part.node))
  const type = postTypeOf(dom, node)
  const names = `${dom.className(node)} ${dom.attribute(node, ATTRIBUTE.id)}`
  const named = /(?:^|\s)(question|answer)(?:\s|$)/.exec(names)?.[1]
  return {
    node,
    body,
    role:
      type === 'Question' || named === 'question'
        ? 'Question'
        : type === 'Answer' || named === 'answer'
          ? 'Answer'
          : isQuestion
            ? 'Comment'
            : 'Post',
    author: best('author', outside)?.value ?? dom.attribute(node, ATTRIBUTE['data-author'], 50),
    date: best('date', outside)?.value,
    score: best('score', outside)?.value ?? /^-?\d{1,7}$/.exec(dom.attribute(node, ATTRIBUTE['data-score']))?.[0],
    isAccepted:
      /acceptedAnswer/.test(dom.attribute(node, ATTRIBUTE.itemprop)) ||
      ACCEPTED_CLASS.test(names) ||
      best('accepted', outside) !== undefined,
  }
}

/** The blocks of a post's body. Where that is not marked, those that the classifier kept, or else the longest. */
function textOf(draft: Draft, { body }: Post, blocks: Block[], kept: boolean[]): number[] {
  const blockAt = (at: number) => blocks[at] as Block
  if (body) return draft.blocks.filter((at) => blockAt(at).pieces.some((piece) => body.contains(piece)))
  const byline = draft.parts.filter(({ kind }) => kind !== 'body').slice(0, 20)
  const isByline = ({ text, pieces }: Block) =>
    text.length < MIN_PROSE_LENGTH &&
    !/[.!?]$/.test(text) &&
    byline.some(({ node }) =>
      pieces.some((piece) => node.contains(piece) && (node !== piece.block || node.size < MIN_PROSE_LENGTH)),
    )
  const own = draft.blocks.filter((at) => !isByline(blockAt(at)) && blockAt(at).level !== 1)
  const chosen = own.filter((at) => kept[at])
  if (chosen.length > 0) return chosen
  const plain = own.filter(
    (at) => blockAt(at).linked < 0.5 && !blockAt(at).owner.inBoilerplate && blockAt(at).level === 0,
  )
  return plain.sort((a, b) => blockAt(b).text.length - blockAt(a).text.length).slice(0, 1)
}
