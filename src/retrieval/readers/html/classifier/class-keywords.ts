import { nameKey } from '../tags.ts'
import { NAMESPACE, tokenOf } from './text-stats.ts'
import { TokenTable } from './token-table.ts'

/**
 * Groups of class and id keywords that name the same part of a page. The lexicon learns each word separately, from few
 * sites. A group shares one weight, which also covers words that were not in the training data.
 */
const GROUPS = {
  caption: `caption captions figcaption credit credits cutline legend legende bildunterschrift imagecaption imgcaption
    photocaption photocredit imagecredit pie didascalia leyenda`,
  picture: `photo photos foto image img picture pic figure gallery slideshow carousel video player bild thumb thumbnail`,
  byline: `byline bylines author authors autor auteur writer reporter journalist bio dateline date datetime timestamp
    published pubdate posted updated meta metadata postmeta`,
  related: `related relatedposts relation recommended recommend recommendations recirc recirculation readmore more also
    popular trending latest teaser teasers outbrain taboola yarpp crp next prev previous similar suggested ranking`,
  promotion: `newsletter subscribe subscription signup optin promo promotion cta donate donation membership paywall ad ads
    advert advertisement advertising sponsor sponsored werbung anzeige`,
  sharing: `share sharing sharedaddy social sns follow addthis addtoany tags tag tagcloud print`,
  comment: `comment comments commentlist disqus respond reply replies kommentar kommentare cmt`,
  notice: `cookie cookies consent gdpr privacy disclaimer disclosure copyright legal modal popup`,
  frame: `sidebar aside rail nav navbar navigation menu gnb lnb snb breadcrumb breadcrumbs footer foot toolbar`,
  standfirst: `standfirst subtitle subhead subheadline subheading dek deck lead lede intro excerpt summary kicker chapo`,
}

type KeywordGroup = keyof typeof GROUPS

/** Each group's bit. */
export const KEYWORD_GROUP = Object.fromEntries(Object.keys(GROUPS).map((name, at) => [name, 1 << at])) as Record<
  KeywordGroup,
  number
>
export const KEYWORD_GROUP_COUNT = Object.keys(GROUPS).length

const WORDS = Object.values(GROUPS).flatMap((words, at) =>
  words.split(/\s+/).map((word) => ({ token: tokenOf(NAMESPACE.markup, nameKey(word)), bit: 1 << at })),
)
const TABLE = new TokenTable(Int32Array.from(WORDS, ({ token }) => token))
const BITS = Int32Array.of(0, ...WORDS.map(({ bit }) => bit))

/** The bits of the groups that these tokens belong to. */
export function keywordGroupsOf(tokens: number[], from: number): number {
  let keywordGroups = 0
  for (let at = from; at < tokens.length; at++) keywordGroups |= BITS[TABLE.numberOf(tokens[at] ?? 0)] ?? 0
  return keywordGroups
}
