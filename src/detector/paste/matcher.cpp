#include "detector/paste/matcher.hpp"

#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/text.hpp"

#include <optional>

namespace cudacheck::paste {
namespace {

// In bytes of the text.
constexpr std::size_t longest_gap = 200;
constexpr std::size_t longest_gap_over_lines = 48;
constexpr std::size_t longest_number = 32;
/// A pattern with fewer letters than this would also turn up inside other words.
constexpr std::size_t shortest_phrase = 8;

using Word = PatternSet::Word;

std::vector<Word> words_of(const std::vector<const TextPattern*>& patterns) {
    std::vector<Word> list;
    for (std::size_t pattern = 0; pattern < patterns.size(); ++pattern) {
        for (std::size_t part = 0; part < patterns[pattern]->parts.size(); ++part) {
            for (const std::string& choice : patterns[pattern]->parts[part].choices) {
                std::string spelling = lowercase(choice);
                std::erase_if(spelling, TextPattern::ignores);
                const bool ends_word = spelling.ends_with('$');
                spelling.resize(spelling.size() - (ends_word ? 1 : 0));
                list.push_back({pattern, part, std::move(spelling), ends_word});
            }
        }
    }
    return list;
}

std::vector<std::string_view> spellings_of(const std::vector<Word>& list) {
    std::vector<std::string_view> spellings;
    spellings.reserve(list.size());
    for (const Word& word : list) {
        spellings.emplace_back(word.spelling);
    }
    return spellings;
}

bool fits_gap(TextPattern::Gap gap, std::string_view text) {
    if (gap == TextPattern::Gap::Number) {
        const auto fits = [](char c) { return is_digit(c) || c == '.' || TextPattern::ignores(c); };
        return text.size() <= longest_number && all_of(text, fits);
    }
    if (text.size() <= longest_gap_over_lines || text.size() > longest_gap) {
        return text.size() <= longest_gap_over_lines;
    }
    // Installers wrap a long message under a deep indent, which code in a traceback does not have.
    for (auto rest = after(text, "\n"); rest; rest = after(*rest, "\n")) {
        if (!rest->starts_with("       ")) {
            return false;
        }
    }
    return true;
}

class Search {
public:
    Search(const std::vector<const TextPattern*>& patterns, std::string_view text, std::size_t limit)
        : patterns_(patterns), text_(text), limit_(limit), found_(patterns.size()) {
        for (const TextPattern* pattern : patterns) {
            reached_.emplace_back(pattern->parts.size());
        }
    }

    std::vector<std::vector<Span>> run(const Automaton& automaton, const std::vector<Word>& vocabulary) && {
        Automaton::State state = Automaton::start;
        // The offsets of the latest bytes that count, to find where a word began.
        std::array<std::size_t, 256> offsets{};
        std::size_t count = 0;
        for (std::size_t at = 0; at < text_.size(); ++at) {
            if (TextPattern::ignores(text_[at])) {
                continue;
            }
            offsets[count++ % offsets.size()] = at;
            state = automaton.next(state, text_[at]);
            if (automaton.ends_a_word(state)) {
                for (const std::size_t index : automaton.words_ending(state)) {
                    const Word& word = vocabulary[index];
                    advance(word, {offsets[(count - word.spelling.size()) % offsets.size()], at + 1});
                }
            }
        }
        return std::move(found_);
    }

private:
    char at(std::size_t offset) const { return offset < text_.size() ? text_[offset] : ' '; }

    bool stands_apart(const Word& word, Span span) const {
        const char previous = span.begin == 0 ? ' ' : text_[span.begin - 1];
        const char first = text_[span.begin];
        const char last = text_[span.end - 1];
        const char next = at(span.end);
        if ((is_digit(previous) && is_digit(first)) || (is_digit(last) && is_digit(next))) {
            return false;
        }
        if (word.ends_word && (is_alphanumeric(next) || next == '_' || (next == '.' && !is_space(at(span.end + 1))))) {
            return false;
        }
        const bool is_short = word.spelling.size() < shortest_phrase && reached_[word.pattern].size() == 1;
        return !is_short ||
               !((is_alphanumeric(previous) && is_alphanumeric(first)) || (is_letter(last) && is_letter(next)));
    }

    /// Takes a pattern one part further, if the parts before this one end close enough.
    void advance(const Word& word, Span span) {
        std::vector<Span>& found = found_[word.pattern];
        std::vector<std::optional<Span>>& reached = reached_[word.pattern];
        if (found.size() == limit_ || (word.part > 0 && !reached[word.part - 1]) || !stands_apart(word, span)) {
            return;
        }
        if (word.part > 0) {
            const Span head = *reached[word.part - 1];
            const TextPattern::Gap gap = patterns_[word.pattern]->parts[word.part].gap;
            if (head.end > span.begin || !fits_gap(gap, text_.substr(head.end, span.begin - head.end))) {
                return;
            }
            span.begin = head.begin;
        }
        reached[word.part] = span;
        if (word.part + 1 == reached.size()) {
            found.push_back(span);
        }
    }

    const std::vector<const TextPattern*>& patterns_;
    std::string_view text_;
    std::size_t limit_;
    /// For each pattern and part, the latest match of the pattern up to that part.
    std::vector<std::vector<std::optional<Span>>> reached_;
    std::vector<std::vector<Span>> found_;
};

} // namespace

PatternSet::PatternSet(std::vector<const TextPattern*> patterns)
    : patterns_(std::move(patterns)), words_(words_of(patterns_)), automaton_(spellings_of(words_)) {}

std::vector<std::vector<Span>> PatternSet::find(std::string_view text, std::size_t limit) const {
    return Search(patterns_, text, limit).run(automaton_, words_);
}

} // namespace cudacheck::paste
