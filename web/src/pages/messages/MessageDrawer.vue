<script setup lang="ts">
import { api, byId, got, type Schemas } from '@/api/client'
import { all, nameIn } from '@/api/lists'
import FactList from '@/components/FactList.vue'
import LoadedData from '@/components/LoadedData.vue'
import StateTag from '@/components/StateTag.vue'
import SupportDetails from '@/components/SupportDetails.vue'
import { useQuery } from '@/composables/query'
import { count, exactTime } from '@/format'
import { t, term } from '@/i18n'
import { localPhone } from '@/phones'
import ResendButton from './ResendButton.vue'

const props = defineProps<{ id: string }>()
const emit = defineEmits<{ close: []; resent: [] }>()

const channels = useQuery(() => all('/channels'))
const found = useQuery(
  async () => {
    const [message, attempts] = await Promise.all([
      got(api.GET('/messages/{id}', byId(props.id))),
      got(api.GET('/messages/{id}/attempts', byId(props.id))),
    ])
    return { message, attempts: attempts.items }
  },
  ({ message }) => message.state === 'pending' || message.state === 'sending',
)

function facts(message: Schemas['Message']): [string, string | undefined][] {
  return [
    [message.staff ? t('messages.about') : t('phone'), localPhone(message.phone) || t('messages.erased')],
    [t('why'), term('reason', message.reason)],
    [t('messages.code'), message.code],
    [t('campaigns.one'), message.campaign_name],
    [t('messages.parts'), count(message.parts)],
    [t('when'), exactTime(message.at)],
  ]
}

function resent(): void {
  found.reload()
  emit('resent')
}
</script>

<template>
  <el-drawer :model-value="true" :title="t('messages.one')" size="480" append-to-body @close="emit('close')">
    <LoadedData v-slot="{ data: { message, attempts } }" :query="found">
      <div class="stack">
        <div class="row apart">
          <StateTag :state="message.state" />
          <ResendButton :message="message" @done="resent" />
        </div>
        <p v-if="message.text" class="text">{{ message.text }}</p>
        <el-alert v-if="message.state === 'unknown'" :title="t('messages.unknownHint')" :closable="false" />
        <FactList :facts="facts(message)" />
        <h2>{{ t('messages.attempts') }}</h2>
        <p v-if="!attempts.length" class="muted">{{ t('messages.noAttempts') }}</p>
        <el-timeline>
          <el-timeline-item v-for="one in attempts" :key="one.number" :timestamp="exactTime(one.at)" placement="top">
            <p>
              <strong>{{ t(`outcome.${one.outcome}`) }}</strong>
              <code>{{ one.code }}</code>
            </p>
            <p class="muted">{{ nameIn(channels.data, one.channel_id) ?? t('deleted') }}</p>
          </el-timeline-item>
        </el-timeline>
        <SupportDetails>
          <FactList
            :facts="[
              ['ID', message.id],
              [t('traceId'), message.trace_id],
            ]"
          />
        </SupportDetails>
      </div>
    </LoadedData>
  </el-drawer>
</template>

<style scoped>
.text {
  padding: 12px 14px;
  white-space: pre-wrap;
  background: var(--page);
  border-radius: 10px;
}
</style>
