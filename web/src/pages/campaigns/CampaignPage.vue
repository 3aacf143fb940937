<script setup lang="ts">
import { isMoving } from './campaign'
import { computed } from 'vue'
import { useRouter } from 'vue-router'
import { api, byId, got } from '@/api/client'
import ActionButton from '@/components/ActionButton.vue'
import ExportMenu from '@/components/ExportMenu.vue'
import LoadedData from '@/components/LoadedData.vue'
import PageHeader from '@/components/PageHeader.vue'
import StateTag from '@/components/StateTag.vue'
import StepTrail from '@/components/StepTrail.vue'
import { useQuery } from '@/composables/query'
import { t } from '@/i18n'
import AttachedAssets from '@/pages/assets/AttachedAssets.vue'
import { can } from '@/session'
import CampaignFacts from './CampaignFacts.vue'
import CampaignNotes from './CampaignNotes.vue'
import CampaignProgress from './CampaignProgress.vue'
import CampaignReview from './CampaignReview.vue'
import type { Campaign } from './campaign'
import { wizardSteps } from './steps'

const props = defineProps<{ id: string }>()
const router = useRouter()
const campaign = useQuery(() => got(api.GET('/campaigns/{id}', byId(props.id))), isMoving)

function isIn(...states: Campaign['state'][]): boolean {
  return campaign.data !== undefined && states.includes(campaign.data.state)
}

const missed = computed(() => campaign.data?.error?.code === 'send_time_missed')
const overdue = computed(
  () => missed.value || (isIn('scheduled') && Date.now() - Date.parse(campaign.data?.send_at ?? '') > 60_000),
)

const steer = (verb: 'pause' | 'resume' | 'cancel') => () => api.POST(`/campaigns/{id}/${verb}`, byId(props.id))
</script>

<template>
  <LoadedData v-slot="{ data }" :query="campaign">
    <PageHeader :title="data.name" back="/campaigns">
      <template #badge><StateTag :state="data.state" /></template>
      <template v-if="can('campaigns:write')">
        <ActionButton
          v-if="isIn('draft', 'failed') && !data.repeated_by"
          :label="t('delete')"
          :ask="t('deleteAsk', { name: data.name })"
          :action="() => api.DELETE('/campaigns/{id}', byId(id))"
          @done="router.replace('/campaigns')"
        />
        <el-button v-if="isIn('draft', 'scheduled', 'failed')" @click="router.push(`/campaigns/${id}/edit`)">
          {{ t('edit') }}
        </el-button>
        <ActionButton
          v-if="missed || isIn('scheduled', 'preparing', 'sending', 'paused')"
          type="danger"
          plain
          :label="t('campaigns.cancel')"
          :ask="t('campaigns.cancelAsk')"
          :action="steer('cancel')"
          @done="campaign.reload"
        />
        <ActionButton
          v-if="isIn('preparing', 'sending')"
          :label="t('campaigns.pause')"
          :action="steer('pause')"
          @done="campaign.reload"
        />
        <ActionButton
          v-if="isIn('paused')"
          type="primary"
          :label="t('campaigns.resume')"
          :action="steer('resume')"
          @done="campaign.reload"
        />
        <el-button v-if="isIn('finished', 'cancelled')" @click="router.push(`/campaigns/new?copy=${id}`)">
          {{ t('campaigns.duplicate') }}
        </el-button>
      </template>
      <el-button
        v-if="isIn('draft') && !data.repeated_by && !data.file && can('campaigns:send', 'jobs:write')"
        @click="router.push(`/jobs?add=campaign.repeat&campaign_id=${id}`)"
      >
        {{ t('campaigns.repeat') }}
      </el-button>
      <ActionButton
        v-if="overdue && can('campaigns:send')"
        type="primary"
        :label="t('campaigns.sendNow')"
        :ask="t('campaigns.sendNowAsk')"
        :action="() => api.POST('/campaigns/{id}/launch', { ...byId(id), body: { revision: data.revision } })"
        @done="campaign.reload"
      />
      <ExportMenu v-if="data.launched_at" :path="`/campaigns/${id}/export`" />
    </PageHeader>
    <CampaignNotes :campaign="data" />
    <StepTrail v-if="isIn('draft') && !data.repeated_by" :steps="wizardSteps()" :at="3" />
    <CampaignReview v-if="isIn('draft', 'scheduled')" :campaign="data" @changed="campaign.reload" />
    <CampaignProgress
      v-else-if="data.launched_at || isIn('preparing', 'paused')"
      :campaign="data"
      @changed="campaign.reload"
    />
    <div class="halves">
      <CampaignFacts :key="data.revision" :campaign="data" />
      <AttachedAssets :id="id" to="campaigns" />
    </div>
  </LoadedData>
</template>
