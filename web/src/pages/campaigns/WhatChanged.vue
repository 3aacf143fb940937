<script setup lang="ts">
import { computed } from 'vue'
import { count, money, time } from '@/format'
import { t } from '@/i18n'
import type { Review } from './campaign'

const props = defineProps<{ before: Review; now: Review }>()

function factsOf({ campaign, preflight }: Review): Record<string, string> {
  const { cost, samples } = preflight
  return {
    [t('campaigns.name')]: campaign.name,
    [t('templates.signature')]: campaign.wording?.signature ?? '',
    [t('campaigns.what')]: campaign.wording?.body ?? samples[0]?.text ?? '',
    [t('preflight.sending')]: count(preflight.sending),
    [t('preflight.parts')]: count(preflight.parts),
    [t('cost.expected')]: cost ? money(cost.expected, cost.currency) : '—',
    [t('campaigns.sendAt')]: campaign.send_at ? time(campaign.send_at) : t('campaigns.atLaunch'),
    [t('campaigns.expiresAt')]: campaign.expires_at ? time(campaign.expires_at) : t('never'),
    [t('campaigns.serviceNotice')]: campaign.service_notice ? t('campaigns.isSo') : t('campaigns.isNotSo'),
    [t('channels.sandbox')]: preflight.sandbox ? t('campaigns.isSo') : t('campaigns.isNotSo'),
  }
}

const changes = computed(() => {
  const before = factsOf(props.before)
  return Object.entries(factsOf(props.now))
    .map(([label, now]) => ({ label, now, before: before[label] }))
    .filter(({ now, before }) => now !== before)
})
</script>

<template>
  <el-alert type="warning" :title="t('campaigns.changed')" :closable="false" show-icon>
    <p v-for="change in changes" :key="change.label">
      <strong>{{ change.label }}</strong>
      &ensp;
      <del>{{ change.before }}</del>
      →
      <ins>{{ change.now }}</ins>
    </p>
    <p v-if="!changes.length">{{ t('campaigns.changedElse') }}</p>
  </el-alert>
</template>

<style scoped>
p {
  overflow-wrap: anywhere;
}
ins {
  font-weight: 600;
  text-decoration: none;
}
</style>
