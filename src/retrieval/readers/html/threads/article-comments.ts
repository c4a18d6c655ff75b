import type { Block } from '../blocks.ts'
import type { FlatDom, Node } from '../flat-dom.ts'
import { proseLength } from '../prose.ts'
import { ATTRIBUTE } from '../tags.ts'

const ENTRY_CLASS = /(?:^|\s)(?:h-?entry|(?:entry|article)[-_](?:content|body))(?:\s|$)/
/** Under a shorter entry, such as a question to the readers, the comments are what a reader came for. */
const MIN_ENTRY_LENGTH = 500

/** The posts that are comments under a blog's entry, which is marked as an article. Nothing for a forum's posts. */
export function commentsUnderArticle<Post extends { node: Node }>(
  dom: FlatDom,
  posts: Post[],
  blocks: Block[],
  looksLikeForum: boolean,
): Post[] | undefined {
  const isEntry = (node: Node) =>
    ENTRY_CLASS.test(dom.className(node)) ||
    dom.attribute(node, ATTRIBUTE.itemprop) === 'articleBody' ||
    (!looksLikeForum && node.tag.name === 'article' && dom.subtree(node, 30).some(({ tag }) => tag.name === 'h1'))
  const isNamedComment = (node: Node | undefined) =>
    node !== undefined && /comment/i.test(dom.className(node) + dom.attribute(node, ATTRIBUTE.id))
  const comments = posts.filter(({ node }) => (isNamedComment(node) || isNamedComment(node.parent)) && !isEntry(node))
  const start = comments[0]?.node.index
  if (start === undefined || comments.length < 0.8 * (posts.length - 1)) return undefined
  const entry = dom.nodes.find((node) => node.size > MIN_ENTRY_LENGTH && node.end <= start && isEntry(node))
  const length = entry ? proseLength(blocks.filter(({ owner }) => entry.contains(owner))) : 0
  return length > MIN_ENTRY_LENGTH ? comments : undefined
}
