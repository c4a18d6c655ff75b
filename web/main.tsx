import { render } from 'preact'
import { Gate } from './gate.tsx'
import './styles/base.css'
import './styles/controls.css'
import './styles/checklist.css'
import './styles/shell.css'
import './styles/markdown.css'
import './styles/explore.css'
import './styles/playground.css'
import './styles/answer.css'
import './styles/status.css'
import { language } from './words/words.ts'

document.documentElement.lang = language
render(<Gate />, document.body)
