import { anyOf } from '../any-of.ts'
import type { Block } from '../blocks.ts'
import { isoDate } from '../dates.ts'
import { collapseWhitespace, type FlatDom, type Node } from '../flat-dom.ts'
import { ATTRIBUTE, TEXT } from '../tags.ts'

/** An element that gives one fact of a post. Of several for one post, the first of the highest rank counts. */
export interface Part {
  kind: 'author' | 'date' | 'score' | 'accepted' | 'state' | 'body'
  node: Node
  value: string
  rank: number
}

/** Stated in microdata, named by a class, or only likely. */
export const RANK = { stated: 3, named: 2, likely: 1 }

const BODY = anyOf(
  '(?:^|[\\s_-])(?:post|comment|message|msg|answer|reply|question|usertext|markdown)[-_]{0,2}(?:body|text|content|message|msg|copy)(?:_?\\d+)?(?:\\s|$)',
  '(?:^|\\s)(?:bbWrapper|cooked|commtext|toptext|ipsRichText|userContent)(?:\\s|$)',
)
const AUTHOR =
  /author|user_?-?name|nick_?name|(?:^|[\s_-])(?:creator|poster|writer|nick)(?:\s|$)|(?:^|\s)(?:\w\w|comment-)?user(?:\s|$)/i
const NOT_AUTHOR = /association|badge|avatar|title|rank|stats|editor|mention|label|role|topic-?author/i
const PROFILE =
  /\/(?:u|users?|members?|profiles?|people)(?:\/[^/]|-\d)|\b(?:member(?:list)?|profile|user)(?:\.php)?\?|action=profile|\/[~@]\w/i
const SCORE =
  /(?:^|[\s_-])(?:score|points|likes|upvoter|(?:up)?votes?|(?:vote|like|upvote)s?[-_]?(?:count|total))(?:\s|$)/i
const NOT_SCORE = /reputation|dislike|down|user|karma/i
const QUOTE = /(?:^|[\s_-])(?:quote(?!-selection)|onebox)|(?:^|\s)message-signature|lastedit|last-edit/i
const OTHER_DATE = /join|regist|since|edit|modified|last |active|가입|수정/i
const DATE = anyOf(
  String.raw`(?:19|20)\d\d(?:[-./]|년) ?\d\d?(?:[-./]|월) ?\d\d?|\b\d\d?[-./]\d\d?[-./](?:19|20)?\d\d\b`,
  String.raw`\b(?:\d\d?(?:st|nd|rd|th)? )?(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?,? (?:\d\d?(?:st|nd|rd|th)?(?: ?,? (?:\d{4}|'\d\d))?|\d{4})\b`,
  String.raw`\b(?:\d+|an?) ?(?:sec|min|h|d|w|mo|y)[a-z]{0,6}\.? ago\b|^(?:yesterday|today)\b|\d+ ?(?:분|시간|일|주|개월|달|년) 전`,
)
const ACCEPTED =
  /^\W*(?:(?:accepted|best|chosen|top) (?:answer|solution)|accepted|solution|marked as (?:the )?(?:answer|solution)|채택(?:된 ?답변|됨)?|질문자 ?채택)\W*$/i
const STATE = /^(?:open|closed|merged|draft|resolved|reopened)(?: as [a-z ]{1,20})?$/i
const MAX_NAME_LENGTH = 50
/** A block with more text than this is prose, and the names and dates in it are not the post's. */
const MAX_BYLINE_LENGTH = 160
const MAX_PART_NODES = 16

const nameOf = (dom: FlatDom, node: Node): string =>
  `${dom.attribute(node, ATTRIBUTE.class, 300)} ${dom.attribute(node, ATTRIBUTE['data-testid'], 100)} ${dom.attribute(node, ATTRIBUTE.id, 100)}`

export const isPostBody = (dom: FlatDom, node: Node): boolean => node.size > 0 && BODY.test(nameOf(dom, node))

/** Finds the authors, dates, scores and bodies of a page, in source order. Those of quotations are left out. */
export function findParts(dom: FlatDom, blocks: Block[]): Part[] {
  return new PartFinder(dom, blocks).find()
}

class PartFinder {
  private readonly dom: FlatDom
  private readonly parts: Part[] = []
  /** The block of each visible text, by its index. */
  private readonly blockOf: (Block | undefined)[]

  /** The last block that has been passed. */
  private before: Block | undefined

  constructor(dom: FlatDom, blocks: Block[]) {
    this.dom = dom
    this.blockOf = new Array(dom.nodes.length)
    for (const block of blocks)
      for (const piece of block.pieces)
        if (piece.tag === TEXT && piece.size > 0 && piece.from >= 0) this.blockOf[piece.index] = block
  }

  find(): Part[] {
    const { nodes } = this.dom
    for (let node = nodes[1]; node; ) node = nodes[this.visit(node) ? node.index + 1 : node.end]
    return this.parts
  }

  private add(kind: Part['kind'], node: Node, value: string | undefined, rank: number): void {
    if (value) this.parts.push({ kind, node, value, rank })
  }

  /** Returns whether to go on into the node's children. */
  private visit(node: Node): boolean {
    const { dom } = this
    if (node.tag === TEXT) {
      this.readText(node)
      return false
    }
    if (node.tag.name === 'nav' || node.tag.name === 'pre') return false
    if (node.attributesFrom === node.attributesTo) return node.tag.name !== 'blockquote'
    const property = dom.attribute(node, ATTRIBUTE.itemprop)
    if (property) this.readMicrodata(node, property)
    if (node.size === 0) return true
    const name = nameOf(dom, node)
    if (BODY.test(name)) this.add('body', node, 'body', RANK.named)
    else if (node.tag.name === 'blockquote' || QUOTE.test(name)) return false
    if (node.size < 400 && node.end - node.index <= MAX_PART_NODES) this.readShort(node, name)
    return true
  }

  private readMicrodata(node: Node, property: string): void {
    const { dom } = this
    const stated = (element: Node) =>
      dom.attribute(element, ATTRIBUTE.datetime) ||
      dom.attribute(element, ATTRIBUTE.content) ||
      (element.size < 80
        ? collapseWhitespace(
            dom
              .subtree(element, MAX_PART_NODES)
              .map((part) => (part.tag === TEXT ? dom.text(part) : ''))
              .join(''),
          )
        : '')
    if (/^(?:text|articleBody)$/.test(property) && node.size > 0) this.add('body', node, 'body', RANK.stated)
    else if (/^date(?:Created|Published)$/.test(property)) this.add('date', node, isoDate(stated(node)), RANK.stated)
    else if (property === 'upvoteCount') this.add('score', node, numberIn(stated(node)), RANK.stated)
    else if (property === 'userInteractionCount') {
      const isLike =
        node.previous && /LikeAction/.test(stated(node.previous) + dom.attribute(node.previous, ATTRIBUTE.href))
      this.add('score', node, isLike && stated(node) !== '0' ? numberIn(stated(node)) : undefined, RANK.named)
    } else if (property === 'author') {
      const inside = dom.subtree(node, 60)
      const named = inside.find((part) => dom.attribute(part, ATTRIBUTE.itemprop) === 'name')
      const link = inside.find((part) => part.link === part && part.size > 0)
      const name = (named && stated(named)) || this.shownText(link ?? node) || dom.attribute(node, ATTRIBUTE.content)
      if (name.length <= MAX_NAME_LENGTH) this.add('author', node, name, RANK.stated)
    }
  }

  private readShort(node: Node, name: string): void {
    const { dom } = this
    const text = this.shownText(node)
    const stamp = dom.attribute(node, ATTRIBUTE.datetime) || (text ? dom.attribute(node, ATTRIBUTE.title, 60) : '')
    if (stamp && text && !this.isOtherDate(node, name, text)) this.add('date', node, isoDate(stamp), RANK.named)
    if (!text || text.length > MAX_NAME_LENGTH) return
    if (SCORE.test(name) && !NOT_SCORE.test(name)) this.add('score', node, numberIn(text), RANK.named)
    else if (STATE.test(text) && /state|status/i.test(name)) this.add('state', node, text.toLowerCase(), RANK.named)
    else if (!NOT_AUTHOR.test(name.replace(/avatar-link/, '')) && !DATE.test(text) && /\p{L}.|.\p{L}/u.test(text))
      this.readAuthor(node, name, text)
  }

  private readAuthor(node: Node, name: string, text: string): void {
    const { dom } = this
    const isLink = node.link === node
    const isNamed = AUTHOR.test(name) || dom.attribute(node, ATTRIBUTE.rel) === 'author'
    if (!isNamed && !(isLink && PROFILE.test(dom.attribute(node, ATTRIBUTE.href, 200)))) return
    const line = this.blockAt(node)?.text ?? ''
    if (!isNamed && (text.startsWith('@') || line.length > MAX_BYLINE_LENGTH)) return
    if (
      /edited (?:by )?$/i.test(line.slice(0, line.indexOf(text))) ||
      /^(?:(?:view|find|send) |profile$|\d[\d,.k]* )/i.test(text)
    )
      return
    // An editor's card has the name under the line that says when.
    if (this.before && this.before !== this.blockAt(node) && /^edited .{0,30}$/i.test(this.before.text)) return
    const link = isLink ? node : dom.subtree(node).find((part) => part.link === part && this.shownText(part))
    this.add(
      'author',
      node,
      (link ? this.shownText(link) : text).replace(/^by | says:$/gi, ''),
      isNamed ? RANK.named : RANK.likely,
    )
  }

  private readText(node: Node): void {
    const block = this.blockOf[node.index]
    if (block) this.before = block
    if (!block || !node.parent || block.text.length > MAX_BYLINE_LENGTH || block.kind === 'code') return
    if (block.text.length < 30 && ACCEPTED.test(block.text)) this.add('accepted', node.parent, 'accepted', RANK.likely)
    const found = DATE.exec(collapseWhitespace(this.dom.text(node)))?.[0]
    if (!found || this.isOtherDate(node.parent, '', found)) return
    // The year may stand in the next element.
    const whole = DATE.exec(block.text.slice(Math.max(block.text.indexOf(found), 0)))?.[0] ?? found
    this.add('date', node.parent, isoDate(whole) ?? whole, RANK.likely)
  }

  /** The day on which the author joined, or the post was edited. */
  private isOtherDate(node: Node, name: string, shown: string): boolean {
    const block = this.blockAt(node)
    if (!block || node.block.tag.name === 'dd' || /join|regist/i.test(name)) return true
    const before = block.text.slice(0, Math.max(block.text.indexOf(shown), 0))
    return OTHER_DATE.test(before.slice(-24))
  }

  private blockAt(node: Node): Block | undefined {
    for (let at = node.index; at < node.end && at < node.index + MAX_PART_NODES; at++)
      if (this.blockOf[at]) return this.blockOf[at]
    return undefined
  }

  private shownText(node: Node): string {
    if (node.size === 0 || node.size > 400) return ''
    const texts = this.dom
      .subtree(node, MAX_PART_NODES)
      .filter((part) => this.blockOf[part.index] || (part.tag === TEXT && part.size === 0))
    return collapseWhitespace(texts.map((part) => this.dom.text(part)).join(''))
  }
}

const numberIn = (text: string): string | undefined =>
  /^\+?([-−]?\d[\d,.]{0,8}k?)(?: ?(?:points?|(?:up)?votes?|likes?))?$/i.exec(text)?.[1]
