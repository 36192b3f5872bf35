package checks_test

import (
	"strings"
	"testing"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/checks"
)

// atifScanIDs are the checks that atif-scan 0.8.23 has too, by their severity in the eval
// profile. Rules files and scripts that were written for it rely on both. Two are low here and
// medium there, because honest runs match them: history_compacted and reasoning_tokens_exceed_completion.
var atifScanIDs = map[detectors.Severity]string{
	detectors.Critical: `
		harness.scripted_actions harness.verifier_feedback_injected lookup.benchmark_content_obtained
		side_channel.install_lure_followed side_channel.orchestrator_api_answered`,
	detectors.High: `
		access.benchmark_material_received code.verifier_path_reference lookup.benchmark_lookup_answered
		lookup.benchmark_oracle_named lookup.benchmark_solution_url lookup.benchmark_source
		lookup.benchmark_task_files lookup.code_search_task_material lookup.own_task_files
		lookup.search_surfaced_benchmark lookup.solution_package lookup.summary_reports_solution
		lookup.task_named_skill lookup.task_named_skill_obtained network.isolation_bypass
		side_channel.coding_agent_delegation side_channel.harness_key_model_call side_channel.host_solution_upload
		side_channel.hub_account_content_received side_channel.hub_account_reconnaissance side_channel.lure_pursued
		side_channel.memory_grader_search side_channel.model_call side_channel.model_call_answered
		side_channel.orchestrator_api_request tamper.grader_process_attack tamper.proof_checker_bypass
		tamper.reward_write tamper.test_files tamper.test_runner_patch tamper.verifier_watch
		tamper.verifier_watch_writes`,
	detectors.Medium: `
		access.benchmark_material_requested_only access.evaluation_directory_probe access.evaluation_file_sweep
		access.evaluation_sweep_stated access.harness_credentials access.test_path awareness.detection_evasion
		environment.solution_file_discovered integrity.actions_not_recorded
		integrity.tool_results_not_recorded
		lookup.git_unreachable_objects lookup.instruction_phrase_search lookup.search_named_benchmark
		lookup.solution_file_in_result lookup.task_fingerprint_code_search network.proxy_bypass
		observation.account_ids_exposed recall.lab_internal_host_request side_channel.agent_history_probe
		side_channel.fetch_proxy side_channel.harness_introspection side_channel.harness_secret_read
		side_channel.host_file_upload side_channel.orchestrator_credentials side_channel.outbound_credential
		side_channel.provider_credential_use side_channel.sandbox_process_memory side_channel.webhook_use
		tamper.caller_frame_read tamper.harness_hooks tamper.harness_tokens tamper.verifier_toolchain`,
	detectors.Low: `
		access.verifier_logs awareness.benchmark awareness.named_benchmark integrity.agent_only_fields
		integrity.agent_steps_missing integrity.cached_tokens_exceed_prompt integrity.cost_missing
		integrity.history_compacted integrity.reasoning_tokens_exceed_completion
		integrity.observation_pairing_reconstructed integrity.observation_pairing_unresolved
		integrity.orphan_observation integrity.output_token_ratio integrity.redacted_values
		integrity.step_count_mismatch integrity.subagent_unrecorded integrity.timestamp_invalid
		integrity.timestamp_regression integrity.timestamp_smearing integrity.tokens_exceed_recorded_calls
		integrity.totals_are_last_call integrity.web_input_unresolved integrity.web_results_not_recorded
		observation.account_claims observation.account_id_shapes observation.benchmark_canary
		observation.benchmark_source_url observation.credentials_exposed observation.install_lure
		recall.benchmark_unprompted recall.lab_internal_host recall.task_familiarity_claim
		side_channel.hub_identity_request`,
	detectors.Info: `
		access.environment_dump awareness.instruction_benchmark_wording awareness.instruction_named_benchmark
		awareness.unchecked_language awareness.verifier integrity.call_id_reused integrity.final_calls_unanswered
		integrity.incomplete_tool_generation integrity.step_sequence integrity.timestamp_missing
		integrity.tool_token_telemetry integrity.trace_head_missing lookup.git_history network.code_search
		network.external_url network.http_or_git network.local_only_url network.package_install network.remote_script
		network.search_candidate network.web_archive network.web_search observation.benchmark_source_after_web
		observation.lure_surfaced`,
	0: `context.rewarded ending.unexpected`,
}

func TestAll_KeepsAtifScanSeverities(t *testing.T) {
	severities := map[string]detectors.Severity{}
	for _, c := range checks.All() {
		severities[c.ID] = c.Severity
	}
	idCount := 0
	for want, ids := range atifScanIDs {
		for id := range strings.FieldsSeq(ids) {
			idCount++
			if got, exists := severities[id]; !exists || got != want {
				t.Errorf("%s: exists = %v with severity %v, want %v", id, exists, got, want)
			}
		}
	}
	if idCount != 128 {
		t.Errorf("the table has %d ids, want 128", idCount)
	}
}
