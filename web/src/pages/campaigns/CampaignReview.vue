<script setup lang="ts">
import { computed, ref, shallowRef, watch } from 'vue'
import { api, byId, got, ApiError } from '@/api/client'
import ActionButton from '@/components/ActionButton.vue'
import LoadedData from '@/components/LoadedData.vue'
import PhonePreview from '@/components/PhonePreview.vue'
import { agreed } from '@/composables/actions'
import { useQuery } from '@/composables/query'
import { money, time } from '@/format'
import { t } from '@/i18n'
import { can, session } from '@/session'
import ApprovalNote from './ApprovalNote.vue'
import CampaignPreflight from './CampaignPreflight.vue'
import TestDialog from './TestDialog.vue'
import WhatChanged from './WhatChanged.vue'
import type { Campaign, Review } from './campaign'

const props = defineProps<{ campaign: Campaign }>()
const emit = defineEmits<{ changed: [] }>()
const id = props.campaign.id
const testing = ref(false)

// Each visit takes a new preflight, since customers and the blacklist change.
let running = false
const preflight = useQuery(
  async () => {
    const start = (): Promise<Review['preflight']> => got(api.POST('/campaigns/{id}/statement', byId(id)))
    const following = running
    running = false
    const answer = await (following ? got(api.GET('/campaigns/{id}/statement', byId(id))) : start()).catch(
      // An edit ends the preflight that was being worked out.
      (error: unknown) =>
        ApiError.of(error).code === 'statement_not_found' ? start() : Promise.reject(ApiError.of(error)),
    )
    running = answer.state === 'running'
    return answer
  },
  () => running,
)
watch(() => props.campaign.revision, preflight.reload)
// The campaign or its preflight may be the first to show a new revision.
watch(
  () => preflight.data?.revision,
  (revision) => revision !== props.campaign.revision && emit('changed'),
)

const review = computed((): Review | undefined => {
  const { data, error } = preflight
  const current = data?.state === 'done' && data.revision === props.campaign.revision && !error
  return current ? { campaign: props.campaign, preflight: data } : undefined
})
const currentPreflight = computed(() => review.value?.preflight)

// The review that was on screen when the server reported that the campaign had changed.
const outdated = shallowRef<Review>()
let shown: Review | undefined
watch(review, (now) => {
  if (now && shown && now.campaign.revision !== shown.campaign.revision) outdated.value = shown
  shown = now ?? shown
})

/** Runs an action on the revision that is shown. If the campaign has changed since, the page shows the differences. */
async function asShown(action: (preflight: Review['preflight']) => Promise<unknown>): Promise<void> {
  const seen = review.value
  if (!seen) return
  try {
    await action(seen.preflight)
    outdated.value = undefined
  } catch (error) {
    if (['revision_changed', 'prices_changed', 'audience_grown'].includes(ApiError.of(error).code)) {
      outdated.value = seen
      preflight.data = undefined
      preflight.reload()
    }
    throw error
  } finally {
    emit('changed')
  }
}

const approvers = useQuery(async () =>
  props.campaign.needs_approval ? (await got(api.GET('/campaigns/{id}/approvers', byId(id)))).items : undefined,
)
const mayApprove = computed(() => approvers.data?.some((person) => person.id === session.value?.user.id) ?? false)
const approve = (): Promise<void> =>
  asShown(({ revision }) => api.POST('/campaigns/{id}/approve', { ...byId(id), body: { revision } }))

/** Call this at the click, since the send time may pass while the page is open. */
function isForLater({ as_of }: Review['preflight']): boolean {
  return Date.parse(props.campaign.send_at ?? '') > Math.max(Date.now(), Date.parse(as_of))
}

function questionOf(seen: Review['preflight']): string {
  const figures = { n: seen.sending, parts: seen.parts, when: time(props.campaign.send_at) }
  const now = props.campaign.send_at ? 'campaigns.pastAsk' : 'campaigns.launchAsk'
  const question = t(seen.sandbox ? 'campaigns.rehearseAsk' : isForLater(seen) ? 'campaigns.scheduleAsk' : now, figures)
  return seen.cost ? t('cost.ask', { question, amount: money(seen.cost.expected, seen.cost.currency) }) : question
}

function warningsOf({ filings, unheard }: Review['preflight']): string[] {
  return [
    ...(filings ?? []).filter((one) => one.blocked).map((one) => t('carriers.blockedOn', { name: one.channel_name })),
    ...(unheard ?? []).map((one) => t(`preflight.unheard.${one.cause}`, { name: one.channel_name })),
  ]
}

const forLater = computed(() =>
  currentPreflight.value ? isForLater(currentPreflight.value) : Boolean(props.campaign.send_at),
)
const launchable = computed(() => {
  const seen = currentPreflight.value
  return (
    seen && (seen.sending > 0 || forLater.value) && seen.cost?.affordable !== false && !props.campaign.needs_approval
  )
})

const launch = (): Promise<void> =>
  asShown(async (seen) => {
    const verb = isForLater(seen) ? 'schedule' : props.campaign.send_at ? 'sendNow' : 'launch'
    if (!(await agreed(questionOf(seen), t(`campaigns.${verb}`), warningsOf(seen)))) return
    const { revision, prices, sending, parts } = seen
    await api.POST('/campaigns/{id}/launch', { ...byId(id), body: { revision, prices, sending, parts } })
  })
</script>

<template>
  <div class="with-aside">
    <section class="card stack">
      <div class="row apart">
        <h2>{{ t('preflight.title') }}</h2>
        <el-button v-if="currentPreflight" link type="primary" @click="preflight.reload">
          {{ t('preflight.again') }}
        </el-button>
      </div>
      <WhatChanged v-if="outdated && review" :before="outdated" :now="review" />
      <LoadedData v-slot="{ data }" :query="preflight"><CampaignPreflight :preflight="data" /></LoadedData>
      <ApprovalNote :campaign="campaign" :approvers="approvers.data" :may-approve="mayApprove" />
      <el-alert
        v-if="campaign.state === 'scheduled'"
        :title="t('campaigns.scheduledFor', { when: time(campaign.send_at) })"
        :closable="false"
        show-icon
      />
      <div class="row end">
        <el-button v-if="can('campaigns:send')" @click="testing = true">{{ t('campaigns.sendTest') }}</el-button>
        <template v-if="can('campaigns:approve')">
          <ActionButton
            v-if="campaign.approval"
            :label="t('campaigns.withdraw')"
            :action="() => api.DELETE('/campaigns/{id}/approval', byId(id))"
            @done="emit('changed')"
          />
          <ActionButton
            v-else-if="mayApprove"
            type="primary"
            :disabled="!currentPreflight"
            :label="t('campaigns.approve')"
            :action="approve"
          />
        </template>
        <ActionButton
          v-if="campaign.state === 'draft' && !campaign.repeated_by && can('campaigns:send')"
          type="primary"
          :disabled="!launchable"
          :label="forLater ? t('campaigns.schedule') : t('campaigns.launch')"
          :action="launch"
        />
      </div>
    </section>
    <PhonePreview :wording="currentPreflight && campaign.wording" :sample="currentPreflight?.samples[0]" />
  </div>
  <TestDialog v-if="testing" :id="id" @close="testing = false" />
</template>
