#include "app/fleet/parts.hpp"
#include "cudacheck/core/lists.hpp"
#include "cudacheck/matrix/requirements/evaluate.hpp"
#include "cudacheck/matrix/symptoms/symptoms.hpp"

#include <fmt/core.h>
#include <map>
#include <set>

namespace cudacheck {
namespace {

Status graver(Status left, Status right) {
    const auto rank = [](Status status) { return status == Status::Error ? 4 : static_cast<int>(status); };
    return rank(right) > rank(left) ? right : left;
}

bool is_same_cause(const Finding& left, const Finding& right) {
    return left.id == right.id && left.severity == right.severity && left.undecided == right.undecided &&
           left.framework == right.framework && left.area == right.area &&
           (left.id != FindingId::RequirementUnmet || left.subject == right.subject);
}

class Survey {
public:
    Survey(const Context& context, const std::vector<Requirement>& requirements)
        : context_(context), gate_{requirements} {}

    void add(fleet::Arrival arrival) {
        if (!arrival.machine) {
            fleet_.unreadable.push_back({arrival.source, arrival.machine.error().message});
            return;
        }
        const Machine& machine = *arrival.machine;
        const std::string name = names_.insert(arrival.name).second ? arrival.name : arrival.source;
        const std::size_t place = groups_.try_emplace(fleet::fingerprint(machine), groups_.size()).first->second;
        if (place == fleet_.groups.size()) {
            fleet_.groups.push_back({.machine = machine});
        }
        const auto [entry, is_new] = judgements_.try_emplace({place, free_memory_outcomes(machine)});
        if (is_new) {
            entry->second = judged(machine);
        }
        const Judgement& judgement = entry->second;
        Fleet::Group& group = fleet_.groups[place];
        group.hosts.push_back(name);
        group.status = graver(group.status, judgement.status);
        fleet_.status = graver(fleet_.status, judgement.status);
        for (const std::size_t cause : judgement.causes) {
            fleet_.causes[cause].hosts.push_back(name);
        }
        for (const std::size_t verdict : judgement.verdicts) {
            fleet_.verdicts[verdict].hosts.push_back(name);
        }
        ++fleet_.machines;
    }

    Fleet finish() && {
        if (fleet_.machines == 0) {
            const auto& broken = fleet_.unreadable;
            throw InputError(
                broken.empty() ? "no snapshot was found"
                               : fmt::format("no snapshot could be read; {}: {}", broken[0].source, broken[0].reason));
        }
        std::stable_sort(fleet_.groups.begin(), fleet_.groups.end(),
                         [](const auto& a, const auto& b) { return a.hosts.size() > b.hosts.size(); });
        for (std::size_t index = 1; index < fleet_.groups.size(); ++index) {
            fleet_.groups[index].differences =
                fleet::differences(fleet_.groups[0].machine, fleet_.groups[index].machine);
        }
        std::stable_sort(fleet_.causes.begin(), fleet_.causes.end(),
                         [](const auto& a, const auto& b) { return a.finding.severity < b.finding.severity; });
        const auto order = [&](const Fleet::Verdict& verdict) {
            const auto is_it = [&](const Requirement& one) { return one.text == verdict.result.requirement.text; };
            return std::pair(find_first(gate_.requirements, is_it), verdict.result.outcome);
        };
        std::stable_sort(fleet_.verdicts.begin(), fleet_.verdicts.end(),
                         [&](const auto& a, const auto& b) { return order(a) < order(b); });
        fleet_.status = graver(fleet_.status, fleet_.unreadable.empty() ? Status::Ok : Status::Undecided);
        return std::move(fleet_);
    }

private:
    /// With places in the fleet's lists.
    struct Judgement {
        Status status = Status::Ok;
        std::vector<std::size_t> causes;
        std::vector<std::size_t> verdicts;
    };

    /// Free memory is the only fact that can give two machines of one group different verdicts.
    std::string free_memory_outcomes(const Machine& machine) const {
        std::string outcomes;
        for (const Requirement& requirement : gate_.requirements) {
            if (requirement.subject == Requirement::Subject::GpuFreeMemory) {
                outcomes += name_of(evaluate(requirement, machine, context_.tables, {}).outcome);
            }
        }
        return outcomes;
    }

    Judgement judged(const Machine& machine) {
        const Date today = context_.host.today();
        const GateVerdict verdict =
            gate_.requirements.empty()
                ? GateVerdict{.findings = check_with_symptoms({machine, {}, context_.tables, today})}
                : judge(gate_, machine, context_.tables, today);
        Judgement judgement{status_of(verdict.findings)};
        for (const Finding& finding : verdict.findings) {
            if (!finding.caused_by) {
                add_once(judgement.causes, place_of_cause(finding, machine));
            }
        }
        for (const RequirementResult& result : verdict.results) {
            add_once(judgement.verdicts, place_of_verdict(result));
        }
        return judgement;
    }

    std::size_t place_of_cause(const Finding& finding, const Machine& machine) {
        auto& causes = fleet_.causes;
        const auto* known =
            find_first(causes, [&](const auto& cause) { return is_same_cause(cause.finding, finding); });
        if (known == nullptr) {
            known = &causes.emplace_back(
                Fleet::Cause{conclude(context_, machine, {finding}).findings.front(), machine.system});
        }
        return static_cast<std::size_t>(known - causes.data());
    }

    std::size_t place_of_verdict(const RequirementResult& result) {
        auto& verdicts = fleet_.verdicts;
        const auto* known = find_first(verdicts, [&](const Fleet::Verdict& verdict) {
            return verdict.result.requirement.text == result.requirement.text &&
                   verdict.result.outcome == result.outcome;
        });
        if (known == nullptr) {
            known = &verdicts.emplace_back(Fleet::Verdict{result});
        }
        return static_cast<std::size_t>(known - verdicts.data());
    }

    const Context& context_;
    Gate gate_;
    Fleet fleet_;
    std::set<std::string> names_;
    std::map<std::string, std::size_t> groups_;
    std::map<std::pair<std::size_t, std::string>, Judgement> judgements_;
};

} // namespace

Fleet survey_fleet(const Context& context, const std::vector<std::string>& paths,
                   const std::vector<Requirement>& requirements) {
    Survey survey(context, requirements);
    for (const std::string& path : paths) {
        fleet::read_snapshots(context, path, [&](fleet::Arrival arrival) { survey.add(std::move(arrival)); });
    }
    return std::move(survey).finish();
}

} // namespace cudacheck
