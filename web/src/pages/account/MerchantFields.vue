<script setup lang="ts">
import type { Schemas } from '@/api/client'
import FormField from '@/components/FormField.vue'
import { t } from '@/i18n'

// The prefix is where the fields are in the request, which is how an error names them.
withDefaults(defineProps<{ prefix?: string }>(), { prefix: '' })
const form = defineModel<Required<Schemas['Application']>>({ required: true })
const zones = Intl.supportedValuesOf('timeZone')
</script>

<template>
  <FormField :name="`${prefix}name`" :label="t('account.merchantName')">
    <el-input v-model="form.name" autocomplete="organization" />
  </FormField>
  <FormField :name="`${prefix}contact`" :label="t('account.contact')" :hint="t('account.contactHint')">
    <el-input v-model="form.contact" />
  </FormField>
  <FormField :name="`${prefix}purpose`" :label="t('account.purpose')">
    <el-input v-model="form.purpose" type="textarea" :rows="2" />
  </FormField>
  <FormField :name="`${prefix}timezone`" :label="t('settings.timezone')">
    <el-select v-model="form.timezone" filterable :persistent="false">
      <el-option v-for="name in zones" :key="name" :value="name" />
    </el-select>
  </FormField>
  <div class="halves">
    <FormField :name="`${prefix}region`" :label="t('settings.region')">
      <el-input v-model="form.region" maxlength="2" />
    </FormField>
    <FormField :name="`${prefix}currency`" :label="t('settings.currency')">
      <el-input v-model="form.currency" maxlength="3" />
    </FormField>
  </div>
</template>
