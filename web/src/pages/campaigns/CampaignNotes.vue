<script setup lang="ts">
import { time } from '@/format'
import { t } from '@/i18n'
import { explained } from '@/pages/channels/channel'
import type { Campaign } from './campaign'

// What a reader must know first: why it failed or waits, and what else acts on it.
defineProps<{ campaign: Campaign }>()
</script>

<template>
  <el-alert v-if="campaign.error" type="error" :title="campaign.error.detail" :closable="false" show-icon />
  <el-alert v-if="campaign.held_up_by" type="error" :title="t('campaigns.heldUp')" :closable="false" show-icon>
    <p v-for="{ id, name, failure_code, failing_since } in campaign.held_up_by" :key="id">
      {{
        failure_code === 'slow'
          ? t('campaigns.slowChannel', { name, when: time(failing_since) })
          : t('campaigns.failingChannel', { name, when: time(failing_since), cause: explained(failure_code) })
      }}
    </p>
    <router-link to="/channels">{{ t('campaigns.seeChannels') }}</router-link>
  </el-alert>
  <el-alert
    v-if="campaign.waiting_for"
    type="warning"
    :title="t(`waiting.${campaign.waiting_for}`)"
    :closable="false"
    show-icon
  />
  <el-alert v-if="campaign.repeated_by" :title="t('campaigns.repeats')" :closable="false" show-icon>
    <p>{{ t('campaigns.repeatsHint') }}</p>
    <p v-for="job in campaign.repeated_by" :key="job.id">
      <router-link :to="`/jobs/${job.id}`">{{ job.name || t('campaigns.repeat') }}</router-link>
    </p>
  </el-alert>
  <el-alert
    v-if="campaign.keeps_old_text || campaign.keeps_old_rules"
    type="warning"
    :title="campaign.keeps_old_text ? t('campaigns.keepsOldText') : t('campaigns.keepsOldRules')"
    :closable="false"
    show-icon
  >
    <p v-if="campaign.keeps_old_text && campaign.keeps_old_rules">{{ t('campaigns.keepsOldRules') }}</p>
    <p>{{ t('campaigns.takeUpNew') }}</p>
  </el-alert>
  <el-alert
    v-if="campaign.archived_at"
    :title="t('campaigns.archived', { at: time(campaign.archived_at) })"
    :closable="false"
    show-icon
  />
</template>
