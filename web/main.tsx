import { render } from 'preact'
import { KeyPrompt } from './key-prompt.tsx'
import './styles/base.css'
import './styles/controls.css'
import './styles/checklist.css'
import './styles/shell.css'
import './styles/markdown.css'
import './styles/explore.css'
import './styles/playground.css'
import './styles/answer.css'
import './styles/status.css'
import { language } from './i18n/strings.ts'

document.documentElement.lang = language
render(<KeyPrompt />, document.body)
