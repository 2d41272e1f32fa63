#pragma once

#include "core/demo/demo.h"
#include "ui/session/instance.h"

#include <QTabBar>

namespace kc::ui {

// One server's tab: the scan bar, the four views and the selected key.
class InstancePage : public QWidget {
    Q_OBJECT
public:
    enum View { Overview, Ledger, Treemap, HotKeys };

    // The demo, if there is one, lasts as long as this page.
    InstancePage(std::unique_ptr<Instance> instance, std::unique_ptr<Demo> demo);
    ~InstancePage() override;
    Q_DISABLE_COPY_MOVE(InstancePage)

    Instance& instance() { return *m_instance; }

signals:
    void thresholdsWanted();

private:
    std::unique_ptr<Demo> m_demo;
    std::unique_ptr<Instance> m_instance;
};

} // namespace kc::ui
