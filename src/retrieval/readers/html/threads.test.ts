import { expect, test } from 'vitest'
import { article, PARAGRAPHS, sitePage } from '../../../../test/kit/article.ts'
import { htmlToMarkdown } from './html-to-markdown.ts'

const read = (html) => htmlToMarkdown(html, { url: 'https://example.com/a/page' })

const [A, B, C] = PARAGRAPHS
const thread = (posts) => read(sitePage(`<h1>Sea wall</h1>${posts}`)).markdown.replace('# Sea wall\n\n', '')
const NAMES = ['mina', 'joon', 'ada']
const three = (post) => NAMES.map((name, at) => post(name, at + 1, PARAGRAPHS[at])).join('')
const expected = (more = () => '') =>
  NAMES.map((name, at) => `## Post by ${name} · 2024-03-0${at + 1}${more(at + 1)}\n\n${PARAGRAPHS[at]}`).join('\n\n')

test('a question, its comments and its answers are kept apart', () => {
  const signed = (name, score, text) =>
    `<div itemprop="upvoteCount">${score}</div><div itemprop="text">${text}</div><a href="/share">Share</a>
    <time itemprop="dateCreated" datetime="2024-03-05 10:00:00Z"></time><div>edited by <a href="/users/9/ed">ed</a></div>
    <div itemprop="author"><a href="/users/1">${name}</a><span class="reputation-score">251</span></div>`
  const item = (property, type, html) =>
    `<div itemprop="${property}" itemscope itemtype="https://schema.org/${type}">${html}</div>`
  const comment = `<ul><li>${item('comment', 'Comment', signed('lee', 1, 'Which wall?'))}</li></ul>`
  const answers =
    item('acceptedAnswer', 'Answer', signed('joon', 12, `<h2>Answer by ada</h2><p>${B}</p>`)) +
    item('suggestedAnswer', 'Answer', signed('ada', -2, 'No.'))
  expect(
    thread(
      item(
        'mainEntity',
        'Question',
        `${signed('mina', 3, `<p>${A}</p><pre>wall(1)</pre>`)}${comment}<h2>2 Answers</h2>${answers}`,
      ),
    ),
  ).toBe(
    [
      ...[
        '## Question by mina · 2024-03-05 · score 3',
        A,
        '```\nwall(1)\n```',
        '### Comment by lee · 2024-03-05 · score 1',
        'Which wall?',
      ],
      ...[
        '## Answer by joon · 2024-03-05 · score 12 · accepted',
        '#### Answer by ada',
        B,
        '## Answer by ada · 2024-03-05 · score -2',
        'No.',
      ],
    ].join('\n\n'),
  )
})

test.each([
  [
    'a board with profiles',
    (name, day, text) =>
      `<div class="post"><dl><dt><a class="username" href="/x">${name}</a></dt><dd>Joined: Feb 04, 2015</dd></dl><div class="postbody"><p>Mar 0${day}, 2024 10:00 am</p><div class="post-text">${text}</div></div></div>`,
  ],
  [
    'markup with no classes',
    (name, day, text) =>
      `<section><div><a href="/u/${name}">${name}</a> <time datetime="2024-03-0${day}">last week</time></div><p>${text}</p></section>`,
  ],
  [
    'a Korean board',
    (name, day, text) =>
      `<li><div><span class="nickname">${name}</span> <span>2024.03.0${day}. 14:02</span></div><div>${text}</div></li>`,
  ],
])('repeated posts are found in %s', (_, post) => expect(thread(three(post))).toBe(expected()))

test('posts that are laid out in tables, as on Hacker News', () => {
  const row = (name, day, text) =>
    `<tr class="athing comtr"><td><table><tr><td class="ind"></td><td class="default"><div><span class="comhead"><a href="user?id=${name}" class="hnuser">${name}</a>
    <span class="age" title="2024-03-0${day}T10:00:00 1709"><a href="item?id=1">3 hours ago</a></span> | <a href="#2">next</a></span></div><br>
    <div class="comment"><div class="commtext c00">${text}</div><div class="reply"><a href="reply">reply</a></div></div></td></tr></table></td></tr>`
  const story = `<table class="fatitem"><tr><td>1.</td><td><a href="https://example.org/wall">A new sea wall</a></td></tr>
    <tr><td></td><td class="subtext"><span class="score">57 points</span> by <a href="user?id=lee" class="hnuser">lee</a> <span class="age" title="2024-02-29T10:00:00"><a href="item?id=1">4 hours ago</a></span></td></tr>
    <tr><td></td><td><div class="toptext">Is it worth it?</div></td></tr></table>`
  const { markdown } = read(
    `<title>A new sea wall</title><table><tr><td>${story}<table>${three(row)}</table></td></tr></table>`,
  )
  expect(markdown).toContain(`## Post by lee · 2024-02-29 · score 57\n\nIs it worth it?\n\n${expected()}`)
})

test('a shared link is the first post, however many replies follow', () => {
  const byline = (name) =>
    `<span class="score">57 points</span> <a href="user?id=${name}">${name}</a> <span title="2024-03-01T10:00:00">3 hours ago</span>`
  const reply = (_, at) =>
    `<div class="comment"><p>${byline('viewfinder')}</p><div class="commtext">Reply ${at}.</div></div>`
  const story = `<div><div><a href="https://example.org/wall">A new sea wall</a></div><div>${byline('lee')}</div></div>`
  const { markdown } = read(
    `<title>A new sea wall | News</title>${story}<div>${Array.from({ length: 40 }, reply).join('')}</div>`,
  )
  expect(markdown).toMatch(/^## Post by lee · 2024-03-01 · score 57\n\n\[A new sea wall\]/)
  expect(markdown.match(/^## Post by viewfinder/gm)).toHaveLength(40)
})

test("a post's editor is not its author", () => {
  const card = (verb, name, day) =>
    `<div class="card"><div>${verb} <span title="2024-03-0${day}">then</span></div><div><a href="/users/1">${name}</a></div></div>`
  const post = (name, day, text) =>
    `<div><div class="post-text">${text}</div>${card('edited', 'ed', 9)}${card('posted', name, day)}</div>`
  expect(thread(three(post))).toBe(expected())
})

test('nested replies have their scores, and a quotation lends no author', () => {
  const open = (name, day, text) =>
    `<ol><li><div class="entry"><span class="score">${day} points</span><div class="byline"><a href="/~${name}">${name}</a><time datetime="2024-03-0${day}">then</time></div><div class="comment_text">${text}</div></div>`
  expect(thread(three(open))).toBe(expected((day) => ` · score ${day}`))
  const quoting = three((name, day, text) =>
    open(name, day, `<blockquote><a class="username" href="/u/lee">lee</a> wrote on 2020-01-01</blockquote>${text}`),
  )
  expect(thread(quoting).match(/^## Post by \w+/gm)).toEqual(NAMES.map((name) => `## Post by ${name}`))
})

test('an issue has its state, and its first post a template of its own', () => {
  const byline = (name, day) =>
    `<a class="author" href="/${name}">${name}</a> <relative-time datetime="2024-03-0${day}T10:00:00Z">then</relative-time>`
  const html = `<span class="State State--closed">Closed</span><div class="issue"><header>${byline('mina', 1)}</header><div class="markdown-body">${A}</div></div>
    <div class="timeline"><div><p>${byline('joon', 2)}</p><div class="markdown-body">${B}</div></div></div>`
  expect(thread(html)).toBe(
    `## Post by mina · 2024-03-01 · state: closed\n\n${A}\n\n## Post by joon · 2024-03-02\n\n${B}`,
  )
})

test('a thread that is only in JSON-LD', () => {
  const question = {
    '@type': 'Question',
    text: A,
    author: { name: 'mina' },
    acceptedAnswer: { text: C, upvoteCount: 4, author: { name: 'ada' } },
  }
  const { markdown } = read(
    `<div id="app"></div><script type="application/ld+json">${JSON.stringify({ '@type': 'QAPage', mainEntity: question })}</script>`,
  )
  expect(markdown).toBe(`## Question by mina\n\n${A}\n\n## Answer by ada · score 4 · accepted\n\n${C}`)
})

test("an article with comments, and a blog's index, are no threads", () => {
  const signed = (name, day, text) =>
    `<div class="comment"><a class="author" href="/u/${name}">${name}</a> <time datetime="2024-03-0${day}">then</time><p>${text}</p></div>`
  expect(
    read(
      sitePage(article() + three((name, day) => signed(name, day, 'A fine report, and about time too, I would say.'))),
    ).markdown,
  ).not.toContain('Post by')
  expect(
    thread(
      three(
        (name, day, text) =>
          `<article><h2><a href="/${day}">News of the harbour, part ${day}</a></h2>${signed(name, day, text)}</article>`,
      ),
    ),
  ).not.toContain('Post by')
})

test("a thread that is only in a Discourse page's data", () => {
  const posts = NAMES.map((username, at) => ({
    username,
    created_at: `2024-03-0${at + 1}T10:00:00Z`,
    cooked: `<p>${PARAGRAPHS[at]}</p>`,
  }))
  const data = JSON.stringify({ topic_1: JSON.stringify({ title: 'Sea wall', post_stream: { posts } }) })
  const html = `<title>Sea wall - Harbour</title><div hidden data-preloaded="${data.replaceAll('"', '&quot;')}"></div><script src="/a.js"></script>`
  expect(read(html).markdown).toBe(expected())
})
