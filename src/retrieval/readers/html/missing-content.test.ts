import { expect, test } from 'vitest'
import { article, sitePage } from '../../../../test/kit/article.ts'
import { htmlToMarkdown } from './html-to-markdown.ts'

const read = (html) => htmlToMarkdown(html, { url: 'https://example.com/a/page' })
const FORM =
  '<form><label>Email</label><input name=u><label>Password</label><input type=password><button>Go</button></form>'
const SCRIPT = '<script src="/app.js"></script>'

test.each([
  [
    'challenge',
    '<title>Just a moment...</title><noscript>Enable JavaScript and cookies to continue</noscript><script>window._cf_chl_opt={}</script>',
  ],
  [
    'challenge',
    '<title>Just a moment...</title><h1>example.com</h1><p>Checking your browser before accessing example.com.</p>',
  ],
  [
    'challenge',
    '<title>example.com</title><p>Please enable JS and disable any ad blocker</p><script src="https://ct.captcha-delivery.com/c.js"></script>',
  ],
  ['challenge', '<h1>보안 확인</h1><p>로봇이 아님을 확인해 주세요.</p><div class="g-recaptcha"></div>'],
  ['login', `<title>Sign in</title><h1>Welcome back</h1>${FORM}<a href="/reset">Forgot your password?</a>`],
  ['login', sitePage(`<h1>Members only</h1><p>You must be logged in to view this page.</p>${FORM}`)],
  ['login', '<h1>카페</h1><p>로그인이 필요한 서비스입니다.</p><a href="/login">로그인</a>'],
  ['login', FORM],
  ['script_shell', `<title>App</title><div id="root"></div>${SCRIPT}`],
  ['script_shell', `<noscript>You need to enable JavaScript to run this app.</noscript><div id="root"></div>${SCRIPT}`],
  ['script_shell', sitePage(`<div id="app">Loading...</div>${SCRIPT}`)],
])('%s: %s', (obstacle, html) => expect(read(html)).toMatchObject({ obstacle, markdown: '' }))

test.each([
  ['an article with a login form', sitePage(`${article()}<h2>Sign in to comment</h2>${FORM}`)],
  [
    'a short note with a login form',
    `<title>Notice</title><h1>Closed</h1><p>The pool is closed on Monday for cleaning.</p>${FORM}`,
  ],
  [
    'an article on challenges',
    `<title>Just a moment: how bot checks work</title>${article('<p>Verify you are human, it says.</p>')}`,
  ],
  [
    'a contact page with a captcha',
    '<h1>Contact</h1><p>Write to us, and we answer within a day.</p><div class="g-recaptcha"></div>',
  ],
  [
    'help on logging in',
    '<title>How to log in</title><h1>How to log in</h1><p>Open the app and tap your name at the top of the screen.</p>',
  ],
  ['help on an error', '<title>Access denied errors</title><p>This error means that your key lacks a permission.</p>'],
  ['a short page with a script', `<p>Hello.</p>${SCRIPT}`],
  ['a note on loading', `<h1>Loading data</h1><p>Call load() first.</p>${SCRIPT}`],
  ['a note on JavaScript', `<h1>Widget</h1><p>The widget requires JavaScript, and weighs four kilobytes.</p>${SCRIPT}`],
  ['an article that reloads', sitePage(article(), '<meta http-equiv="refresh" content="0; url=/other">')],
  ['an article with a frame', sitePage(article('<iframe id="main" src="/map"></iframe>'))],
  ['a note with a map', '<h1>Find us</h1><p>We are behind the station, on the left.</p><iframe src="/map"></iframe>'],
])('%s is content', (_, html) => {
  const { obstacle, forward, markdown } = read(html)
  expect({ obstacle, forward }).toEqual({})
  expect(markdown).not.toBe('')
})

test.each([
  ['<meta http-equiv="Refresh" content="0; URL=\'next?a=1&amp;b=2\'">', 'https://example.com/a/next?a=1&b=2'],
  ['<meta http-equiv=refresh content="3;url=https://b.example/"><p>This page has moved.</p>', 'https://b.example/'],
  [`${SCRIPT}<noscript><meta http-equiv=refresh content="0;url=/plain"></noscript>`, 'https://example.com/plain'],
  [
    `${SCRIPT}<iframe id="mainFrame" src="/PostView?id=1"></iframe><iframe src="/music"></iframe>`,
    'https://example.com/PostView?id=1',
  ],
  [
    '<frameset><frame name="menu" src="m.html"><frame name="main" src="b.html"></frameset>',
    'https://example.com/a/b.html',
  ],
  ['<iframe src="only.html"></iframe><iframe width="0" src="/count"></iframe>', 'https://example.com/a/only.html'],
  ['<iframe src="one.html"></iframe><iframe src="two.html"></iframe>', undefined],
  ['<meta http-equiv=refresh content="30">', undefined],
  ['<meta http-equiv=refresh content="0;url=javascript:go()">', undefined],
])('%s leads to %s', (html, forward) => {
  expect(read(html).forward).toBe(forward)
  expect(read(html).obstacle).toBeUndefined()
})
