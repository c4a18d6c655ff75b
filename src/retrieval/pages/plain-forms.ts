import querystring from 'node:querystring'
import type { JsonObject } from '../../core/json.ts'
import { npmPackage, pypiProject } from './package-pages.ts'

export interface PlainForm {
  /** Matches the whole path of a page. */
  path: RegExp
  /** Where its plain form is, relative to the page. `$1` is a group of `path`, here and in `title`. */
  to: string
  /** For a form that has no title of its own. */
  title?: string
  /** Without this, HTML in reply is an error page or a login. */
  isHtml?: true
  /** Writes the reply as Markdown. */
  fromJson?: (json: JsonObject) => string | undefined
}

/** By host, without `www`. The forms that match a page are tried in order, and then its HTML. */
const SITES: Record<string, PlainForm[]> = {
  'github.com': [
    { path: /^\/([^/]+\/[^/]+)\/blob\/(.+)$/, to: '//raw.githubusercontent.com/$1/$2', title: '$1: $2' },
    {
      path: /^\/([^/]+\/[^/]+)\/pull\/(\d+)\/(?:files|changes)\/?$/,
      to: '/$1/pull/$2.diff',
      title: '$1: changes of #$2',
    },
    { path: /^\/([^/]+\/[^/]+)\/commit\/([\da-f]{7,64})$/, to: '/$1/commit/$2.patch', title: '$1: commit $2' },
  ],
  'gitlab.com': [
    { path: /^\/(.+?)\/-\/blob\/(.+)$/, to: '/$1/-/raw/$2', title: '$1: $2' },
    {
      path: /^\/(.+?)\/-\/merge_requests\/(\d+)\/diffs$/,
      to: '/$1/-/merge_requests/$2.diff',
      title: '$1: changes of !$2',
    },
  ],
  'huggingface.co': [{ path: /^\/((?:[^/]+\/){1,3})blob\/(.+)$/, to: '/$1raw/$2', title: '$1$2' }],
  'npmjs.com': [
    {
      path: /^\/package\/((?:@[^/]+\/)?[^/]+)\/v\/([^/]+)\/?$/,
      to: '//registry.npmjs.org/$1/$2',
      fromJson: npmPackage,
    },
    // Only the document of all versions has the README, but that of an old package is too large to read.
    { path: /^\/package\/((?:@[^/]+\/)?[^/]+)\/?$/, to: '//registry.npmjs.org/$1', fromJson: npmPackage },
    { path: /^\/package\/((?:@[^/]+\/)?[^/]+)\/?$/, to: '//registry.npmjs.org/$1/latest', fromJson: npmPackage },
  ],
  'pypi.org': [{ path: /^\/project\/([^/]+(?:\/[^/]+)?)\/?$/, to: '/pypi/$1/json', fromJson: pypiProject }],
  'arxiv.org': [{ path: /^\/(?:abs|pdf)\/(\d{4}\.\d{4,5}(?:v\d+)?)(?:\.pdf)?\/?$/, to: '/html/$1', isHtml: true }],
}

/** The plain forms of a page, each with its URL and its title filled in. */
export function plainFormsOf(page: URL): { url: URL; form: PlainForm }[] {
  const host = page.host.replace(/^www\./, '')
  const forms = Object.hasOwn(SITES, host) ? (SITES[host] ?? []) : []
  return forms
    .filter(({ path }) => path.test(page.pathname))
    .map((form) => {
      const fill = (template: string) => page.pathname.replace(form.path, template)
      const title = form.title && querystring.unescape(fill(form.title))
      return { url: new URL(fill(form.to), page), form: { ...form, ...(title && { title }) } }
    })
}
