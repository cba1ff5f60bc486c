#include "cudacheck/core/lists.hpp"
#include "cudacheck/tables/toolkits.hpp"
#include "matrix/solver/problem.hpp"

#include <fmt/core.h>

namespace cudacheck::solver {
namespace {

/// `series`, given oldest first, by their distance from what `constraint` asks for.
std::vector<Version> nearest_first(const std::vector<Version>& series, const Constraint& constraint) {
    const Version anchor = constraint.clauses().front().version.series();
    auto above = std::lower_bound(series.begin(), series.end(), anchor);
    auto below = above;
    std::vector<Version> ordered;
    while (above != series.end() || below != series.begin()) {
        if (above != series.end()) {
            ordered.push_back(*above++);
        }
        if (below != series.begin()) {
            ordered.push_back(*--below);
        }
    }
    return ordered;
}

class Relaxer {
public:
    Relaxer(Solution& solution, const Machine& machine, const Request& request, const Tables& tables, Date today)
        : solution_(solution), machine_(machine), request_(request), tables_(tables), today_(today) {}

    void driver_and_method() {
        Request relaxed = request_;
        relaxed.driver = Request::DriverPolicy::KeepIfPossible;
        if (request_.driver == Request::DriverPolicy::Keep) {
            offer(relaxed);
        }
        relaxed = request_;
        relaxed.method.reset();
        if (request_.method) {
            offer(relaxed);
        }
    }

    void cuda() {
        std::vector<Version> series;
        for (const ToolkitSeries& row : tables_.get<ToolkitTable>().series) {
            series.push_back(row.cuda);
        }
        nearest_value(series, [](Request& request) -> Constraint& { return request.cuda; });
    }

    void framework(std::size_t index) {
        std::vector<Version> series;
        for (const FrameworkBuild& build :
             framework_table(tables_, request_.needs.frameworks[index].framework).builds) {
            add_once(series, build.version.series());
        }
        const bool found = nearest_value(
            series, [&](Request& request) -> Constraint& { return request.needs.frameworks[index].constraint; });
        if (!found && request_.needs.frameworks.size() > 1) {
            Request relaxed = request_;
            relaxed.needs.frameworks.erase(relaxed.needs.frameworks.begin() + static_cast<std::ptrdiff_t>(index));
            offer(relaxed);
        }
    }

    /// A `Request` cannot name another Python, so that alternative is offered as a sentence.
    void python() {
        constexpr int furthest = 8;
        if (request_.needs.frameworks.empty() || !machine_.python_version()) {
            return;
        }
        const Version present = *machine_.python->version;
        Machine other = machine_;
        other.frameworks.items.clear();
        other.packages.items.clear();
        for (int step = 0; step <= 2 * furthest; ++step) {
            const int minor = present.minor() + (step % 2 == 0 ? step / 2 : -(step + 1) / 2);
            other.python->version = Version{present.major(), std::max(minor, 0)};
            if (solve_exactly(other, request_, tables_, today_).selection) {
                solution_.reasons.push_back(
                    fmt::format("It would work in a new environment with Python {0} (uv venv --python {0}, "
                                "or conda create python={0}).",
                                other.python->version->str()));
                return;
            }
        }
    }

private:
    bool works(const Request& relaxed) const {
        return solve_exactly(machine_, relaxed, tables_, today_).selection.has_value();
    }

    bool offer(const Request& relaxed) {
        const bool found = works(relaxed);
        if (found) {
            solution_.alternatives.push_back(relaxed);
        }
        return found;
    }

    /// Offers the request with one constraint moved as little as will do.
    bool nearest_value(const std::vector<Version>& series, const auto& constraint_in) {
        Request relaxed = request_;
        const Constraint asked = std::exchange(constraint_in(relaxed), Constraint());
        if (asked.empty() || !works(relaxed)) {
            return false;
        }
        return any_of(nearest_first(series, asked), [&](const Version& version) {
            constraint_in(relaxed) = Constraint::exactly(version);
            return offer(relaxed);
        });
    }

    Solution& solution_;
    const Machine& machine_;
    const Request& request_;
    const Tables& tables_;
    Date today_;
};

} // namespace

void add_alternatives(Solution& solution, const Machine& machine, const Request& request, const Tables& tables,
                      Date today) {
    Relaxer relaxer(solution, machine, request, tables, today);
    relaxer.driver_and_method();
    relaxer.cuda();
    for (std::size_t index = 0; index < request.needs.frameworks.size(); ++index) {
        relaxer.framework(index);
    }
    relaxer.python();
}

} // namespace cudacheck::solver
