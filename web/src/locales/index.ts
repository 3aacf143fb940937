import { accounts } from './accounts'
import { customers } from './customers'
import { consent } from './consent'
import { imports } from './imports'
import { segments } from './segments'
import { audit } from './audit'
import { bindings } from './bindings'
import { channels } from './channels'
import { common } from './common'
import { flow } from './flow'
import { ledger } from './ledger'
import { liveSettings } from './liveSettings'
import { nodes } from './nodes'
import { queue } from './queue'
import { campaigns } from './campaigns'
import { templates } from './templates'
import { assets } from './assets'
import { settings } from './settings'
import { jobs } from './jobs'
import { alerts } from './alerts'
import { archive } from './archive'
import { receivables } from './receivables'
import { bookImports } from './bookImports'
import { chasing } from './chasing'
import { wallet } from './wallet'

/** Each text stands in English beside its Chinese, so neither can be forgotten. The syntax is vue-i18n's. */
export interface Entries {
  [key: string]: [english: string, chinese: string] | Entries
}

export const catalogue = {
  ...common,
  ...accounts,
  ...customers,
  ...consent,
  ...imports,
  ...segments,
  ...campaigns,
  ...templates,
  ...assets,
  ...ledger,
  ...settings,
  ...channels,
  ...wallet,
  ...audit,
  ...bindings,
  ...flow,
  ...liveSettings,
  ...nodes,
  ...queue,
  ...chasing,
  ...bookImports,
  ...receivables,
  ...archive,
  ...alerts,
  ...jobs,
}
