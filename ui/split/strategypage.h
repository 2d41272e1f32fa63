#pragma once

#include "core/split/recommend.h"
#include "ui/base/form.h"
#include "ui/session/instance.h"
#include "ui/split/optionlist.h"

#include <QCheckBox>

namespace kc::ui {

// What to split and how. It starts from the recommended plan.
class StrategyPage : public QWidget {
    Q_OBJECT
public:
    StrategyPage(const Instance& instance, const SplitTarget& target);

    void showSource(const Result<SourceFacts>& facts);

    bool isReady() const { return m_facts && m_problem->text().isEmpty(); }
    const SplitPlan& plan() const { return m_plan; }
    const RunSettings& settings() const { return m_settings; }
    const SplitTarget& target() const { return m_target; }

signals:
    void targetChanged();
    void edited();

private:
    QWidget* makeSourceCard();
    QWidget* makeChoices();
    void readTarget(std::chrono::milliseconds delay);
    Recommendation recommendation(const SourceFacts& facts) const;
    void offerOptions();
    void chooseStrategy(int index);
    void chooseMode(bool dualWrites);
    void choosePlacement(bool isOneSlot);
    void showPlan();
    void readPlan();

    const Instance& m_instance;
    SplitTarget m_target;
    const SplitTarget m_opened;
    std::optional<SourceFacts> m_facts;
    Recommendation m_recommended;
    SplitPlan m_plan;
    RunSettings m_settings;

    QLineEdit* m_name = new QLineEdit;
    QLineEdit* m_database = new QLineEdit;
    QCheckBox* m_isFamily = new QCheckBox(tr("A family of keys, with * for the id"));
    ElidedLabel* m_summary = new ElidedLabel("muted");
    OptionList* m_strategies = new OptionList("strategy");
    OptionList* m_modes = new OptionList("mode");
    OptionList* m_placements = new OptionList("placement");
    Callout* m_reason = new Callout("recommendation");
    Callout* m_isSmall = new Callout("smallSource");
    ElidedLabel* m_example = new ElidedLabel("muted");
    ElidedLabel* m_sample = new ElidedLabel("muted");
    Callout* m_problem = new Callout("planProblem");
    std::array<Form*, 3> m_forms;
    QTimer m_typing;
    QWidget* m_choices;
};

} // namespace kc::ui
