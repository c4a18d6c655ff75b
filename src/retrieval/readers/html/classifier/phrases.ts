// Stock phrases of publishers. The training pages hold too few of each, and next to none in Korean, to learn them from.
import { anyOf } from '../any-of.ts'

const FURTHER_READING = [
  'read (?:more|also|next)|also (?:read|see|watch)|more (?:on this|stories|coverage)|don.t miss|up next',
  'related(?: (?:articles?|stor(?:y|ies)|posts?|news|content|coverage|reading|links?|videos?))?',
  'recommended (?:for you|stories|reading)|you (?:may|might) (?:also )?like|most (?:read|popular|viewed)',
  'lesen sie (?:auch|mehr)|auch interessant|mehr zum thema|meistgelesen|(?:[aà] )?lire aussi',
  'lea también|te puede interesar|leia (?:também|mais)|leggi anche|lees ook|l[eæ]s også|läs (?:också|mer)',
  '(?:czytaj|zobacz) (?:też|także|również)|читайте также|関連記事|相关(?:阅读|新闻)',
  '(?:관련|추천|인기) ?(?:기사|뉴스|글)|(?:가장 |실시간 )?많이 (?:본|읽은)(?: ?(?:기사|뉴스|글))?',
].join('|')

/** The words that open a line which points to another page. */
export const RELATED_LINK = new RegExp(String.raw`^[^\p{L}\d]{0,4}(?:${FURTHER_READING})(?![\p{L}\d])`, 'iu')
/** The same words with nothing after them, over a list of links. */
export const RELATED_HEADING = new RegExp(String.raw`${RELATED_LINK.source}[^\p{L}\d]*$`, 'iu')
export const RELATED_LABEL = anyOf(String.raw`^\W{0,4}(?:${FURTHER_READING}|more|read|watch|see also) ?[:|»>]`)

/** A picture's credit, which marks a caption where the markup does not. */
export const CREDIT = anyOf(
  String.raw`(?:^|[(\[|/.] ?)(?:photo(?:graph)?|image|picture|illustration|foto|bild)s?(?: credits?)? ?(?::| by | courtesy )[^:.]{2,60}\.?$`,
  String.raw`[(/] ?(?:getty images|ap photo|shutterstock)\b[^.]{0,40}$`,
  '사진 ?(?:제공 ?)?=',
)

/** The text of a paper refers to its figures, so their captions are part of it. */
export const NUMBERED_FIGURE = /^[[<]?(?:fig(?:ure|\.)|table|listing|그림|표) ?\d/i

export const ADVERTISEMENT = anyOf(
  '^[-–— ]*(?:advertisement|anzeige|publicité|publicidad|реклама|광고)[-–—: ]*$',
  '^(?:advertisement\\W+)?(?:(?:story|article) continues (?:below|after)|continue reading (?:below|the main)).{0,30}$',
)

export const BYLINE = /^(?:By|BY|Von|Par|Por)(?: (?:\p{Lu}[\p{L}.'’-]*,?|and|und|&)){2,7}$/u

const SOCIAL_NETWORK = 'twitter|x|facebook|instagram|linkedin|pinterest|youtube|telegram|google news'

/** What a publisher adds under an article: its rights, its staff, and ways to follow or write to it. */
export const ARTICLE_FOOTER = anyOf(
  String.raw`^\W*(?:[©ⓒ]|copyright (?:[©ⓒ(]|\d{4}))|all rights reserved|무단 ?(?:전재|복제).{0,30}금지|저작권자 ?[©ⓒ(]`,
  String.raw`^\W*(?:additional )?(?:reporting|writing|editing) by |contributed (?:to this (?:report|story|article)|reporting)`,
  String.raw`^\W*this (?:article|story|post) (?:was )?(?:originally|first) (?:published|appeared)`,
  String.raw`\b(?:follow|like) (?:us|him|her|me|@?\w+(?: \w+){0,2}) on (?:${SOCIAL_NETWORK})\b|can be reached at \S+@`,
  String.raw`(?:subscribe|sign up)\b.{0,40}\bnewsletters?\b|^\W*share this\b|contains? affiliate links`,
  '^(?:tags?|filed under|posted in|categor(?:y|ies)) ?:',
  String.raw`^.{2,20} (?:기자|특파원)(?:\W+[\w.]+@[\w.-]+\W*)?$|^.{0,12}제보(?:는|하기)`,
)
