// A thread that a page holds as data is written as microdata, and then read as any other.
import { escapeUTF8 as escapeHtml } from 'entities/escape'
import { entitiesIn, isJsonLdNode, type JsonLdNode, textOf } from '../json-ld.ts'
import { textToHtml } from './to-html.ts'

function postHtml(type: string, property: string, text: string, facts: Record<string, unknown>): string {
  const metas = Object.entries(facts).map(([name, value]) =>
    typeof value === 'string' || typeof value === 'number'
      ? `<meta itemprop="${name}" content="${escapeHtml(String(value).slice(0, 100))}">`
      : '',
  )
  return `<div itemprop="${property}" itemtype="https://schema.org/${type}">${metas.join('')}<div itemprop="text">${textToHtml(text)}</div></div>`
}

/** From JSON-LD. Nothing for a post with no replies. */
export function threadToHtml(thread: JsonLdNode): string | undefined {
  const write = (post: JsonLdNode, type: string, property: string) =>
    postHtml(type, property, textOf(post.text ?? post.articleBody) ?? '', {
      author: entitiesIn(post.author)[0]?.name ?? post.author,
      dateCreated: post.dateCreated ?? post.datePublished,
      upvoteCount: post.upvoteCount,
    })
  const replies = ['acceptedAnswer', 'suggestedAnswer', 'comment'].flatMap((key) =>
    entitiesIn(thread[key]).map((post) => write(post, key === 'comment' ? 'Comment' : 'Answer', key)),
  )
  if (replies.length === 0 || !textOf(thread.text ?? thread.articleBody)) return undefined
  return (
    write(thread, thread['@type'] === 'Question' ? 'Question' : 'DiscussionForumPosting', 'mainEntity') +
    replies.join('')
  )
}

/** From a list of records that each have a user's name, a time and a text, as Discourse's posts do. */
export function postsToHtml(list: unknown): string | undefined {
  if (!Array.isArray(list)) return undefined
  const posts: string[] = []
  for (const record of list) {
    if (!isJsonLdNode(record) || record.title) return undefined
    const read = (...keys: string[]) => keys.map((key) => record[key]).find((value) => value != null)
    const [text, author, dateCreated] = [
      read('cooked', 'html', 'body'),
      read('username'),
      read('created_at', 'createdAt'),
    ]
    if (typeof text !== 'string' || !author || !dateCreated) return undefined
    const property = read('accepted_answer') === true ? 'acceptedAnswer' : 'comment'
    if (read('hidden') !== true) posts.push(postHtml('DiscussionForumPosting', property, text, { author, dateCreated }))
  }
  return posts.join('') || undefined
}
