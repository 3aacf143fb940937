<script setup lang="ts">
import { ref } from 'vue'
import { api, byId, got, type Schemas } from '@/api/client'
import { useQuery } from '@/composables/query'
import { t } from '@/i18n'
import { can } from '@/session'
import BindingsDialog from './BindingsDialog.vue'
import BindingState from './BindingState.vue'

const props = defineProps<{ template: Schemas['Template'] }>()
const emit = defineEmits<{ synced: [] }>()
const bindings = useQuery(() => got(api.GET('/templates/{id}/channels', byId(props.template.id))))
const managing = ref(false)
</script>

<template>
  <p v-if="bindings.error" class="bad small">{{ bindings.error.message }}</p>
  <div v-for="binding in bindings.data?.items" :key="binding.channel_id" class="row">
    <span class="small">{{ binding.channel_name }}</span>
    <BindingState :state="binding.state" :carriers="binding.carriers" brief />
  </div>
  <el-button v-if="bindings.data" link type="primary" @click="managing = true">
    {{ can('campaigns:write') ? t('bindings.manage') : t('details') }}
  </el-button>
  <BindingsDialog
    v-if="managing && bindings.data"
    :template="template"
    :bindings="bindings.data.items"
    @changed="bindings.reload"
    @synced="emit('synced')"
    @close="managing = false"
  />
</template>
