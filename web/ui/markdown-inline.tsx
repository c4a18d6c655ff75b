import { decodeHTMLStrict } from 'entities/decode'
import type { MarkedToken, Token } from 'marked'
import { type ComponentChildren, createContext } from 'preact'
import { useContext, useState } from 'preact/hooks'
import { strings } from '../i18n/strings.ts'
import { createHighlighter, withoutHighlight } from './highlight.tsx'
import type { CitationToken } from './markdown-tokens.ts'
import { WebLink } from './web-link.tsx'

/** What is nested deeper is shown as it was written. */
export const MAX_DEPTH = 16

/** How the citations of a text are shown, by their index in its annotations. */
export interface CitationViews {
  chip(index: number, label: string): ComponentChildren
  quote(index: number): ComponentChildren
}

export const Citations = createContext<CitationViews | undefined>(undefined)

const Chip = ({ index, label }: CitationToken) => useContext(Citations)?.chip(index, label)

const Quote = ({ index }: { index: number }) => useContext(Citations)?.quote(index)

const OpenQuote = createContext<[number | undefined, (index: number | undefined) => void] | undefined>(undefined)

/** The citations inside open their quote under the whole of it, since a table's cell is too narrow for one. */
export function QuoteBelow({ children }: { children: ComponentChildren }) {
  const state = useState<number>()
  return (
    <>
      <OpenQuote.Provider value={state}>{children}</OpenQuote.Provider>
      {state[0] !== undefined && <Quote key={state[0]} index={state[0]} />}
    </>
  )
}

interface Props {
  as: 'p' | 'h3' | 'h4' | 'h5' | 'h6'
  tokens: Token[]
}

/** A run of text. A citation in it is a button, which opens its quote right under it. */
export function Inline({ as: Tag, tokens }: Props) {
  const own = useState<number>()
  const [opened, setOpened] = useContext(OpenQuote) ?? own
  const highlight = createHighlighter()

  function elementOf(token: MarkedToken | CitationToken, depth: number): ComponentChildren {
    if (depth > MAX_DEPTH) return token.raw
    switch (token.type) {
      case 'text':
        return highlight(decodeHTMLStrict(token.raw))
      case 'escape':
        return highlight(token.text)
      case 'strong':
      case 'em':
      case 'del':
        return <token.type>{elementsOf(token.tokens, depth + 1)}</token.type>
      case 'codespan':
        return <code>{highlight(token.text)}</code>
      case 'br':
      case 'html':
        return <br />
      case 'link':
        if (token.autolink) return <WebLink url={withoutHighlight(token.href)}>{highlight(token.text)}</WebLink>
        return (
          <WebLink url={withoutHighlight(decodeHTMLStrict(token.href))}>{elementsOf(token.tokens, depth + 1)}</WebLink>
        )
      case 'image':
        return highlight(`[${strings.image}${token.text && `: ${decodeHTMLStrict(token.text)}`}]`)
      case 'citation': {
        const toggle = (event: Event) => {
          // It may stand inside a link.
          event.preventDefault()
          setOpened(token.index === opened ? undefined : token.index)
        }
        return (
          <button type="button" class="citation" aria-expanded={token.index === opened} onClick={toggle}>
            <Chip {...token} />
          </button>
        )
      }
      default:
        return null
    }
  }
  const elementsOf = (all: Token[], depth: number) => all.map((token) => elementOf(token as MarkedToken, depth))

  return (
    <>
      <Tag>{elementsOf(tokens, 0)}</Tag>
      {own[0] !== undefined && <Quote key={own[0]} index={own[0]} />}
    </>
  )
}
