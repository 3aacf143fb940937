<script setup lang="ts">
import { computed } from 'vue'
import { time } from '@/format'
import { t } from '@/i18n'
import { explained, inLanguage, type Channel } from './channel'

const props = defineProps<{ channel: Channel }>()
const failingPulls = computed(() => props.channel.pulls?.filter((pull) => pull.failing_since) ?? [])
const hears = computed(() => !props.channel.deaf && !props.channel.recheck && failingPulls.value.length === 0)
</script>

<template>
  <p v-if="channel.fault" class="bad">{{ t('channels.fault', { code: channel.fault }) }}</p>
  <p v-else-if="!channel.enabled" class="muted">{{ t('channels.off') }}</p>
  <p v-else-if="channel.login_fault" class="bad">{{ t('channels.cannotSend') }}</p>
  <p v-else-if="!channel.failing_since">{{ t(hears ? 'channels.working' : 'channels.sends') }}</p>
  <p v-else-if="channel.failure_code === 'slow'" class="bad">
    {{ t('channels.slow', { when: time(channel.failing_since) }) }}
  </p>
  <template v-else>
    <p class="bad">{{ t('channels.failing', { when: time(channel.failing_since) }) }}</p>
    <p class="muted small">{{ explained(channel.failure_code ?? '') }}</p>
  </template>
  <template v-if="channel.deaf">
    <p class="bad">{{ t('channels.deaf') }}</p>
    <p class="muted small why">{{ inLanguage(channel.deaf.text) }}</p>
  </template>
  <template v-for="pull in failingPulls" :key="pull.topic">
    <p class="bad">{{ t(`channels.cannotPull.${pull.topic}`) }}</p>
    <p class="muted small why">{{ explained(pull.failure_code ?? '') }} · {{ t('channels.pullAdvice') }}</p>
  </template>
  <template v-if="channel.recheck?.failure_code">
    <p class="bad">{{ t('channels.cannotRecheck') }}</p>
    <p class="muted small why">{{ explained(channel.recheck.failure_code) }}</p>
  </template>
  <template v-else-if="channel.recheck">
    <p class="bad">{{ t('channels.rechecking') }}</p>
    <p v-if="channel.recheck.holds_marketing" class="muted small why">{{ t('channels.recheckHolds') }}</p>
  </template>
  <template v-if="channel.login_fault">
    <p class="bad">{{ t('channels.loggedOut') }}</p>
    <p class="muted small why">{{ explained(channel.login_fault) }}</p>
  </template>
  <p v-else-if="channel.linked && !channel.enabled" class="muted small">{{ t('channels.offLinked') }}</p>
  <p v-if="channel.rollout" class="muted small">
    {{ t('channels.rollingOut', { percent: channel.rollout.percent ?? 0, n: channel.rollout.allow?.length ?? 0 }) }}
  </p>
  <p v-if="channel.malformed" class="muted small">{{ t('channels.malformed', { n: channel.malformed }) }}</p>
</template>

<style scoped>
.why {
  max-width: 28em;
}
</style>
