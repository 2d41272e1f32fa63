#pragma once

#include "core/store/profile.h"
#include "ui/base/celltable.h"
#include "ui/base/widgets.h"

namespace kc::ui {

// The saved connections, with the means to add, edit and remove them.
class SavedList : public QWidget {
    Q_OBJECT
public:
    SavedList();

    void edit(const Profile& profile, const Secrets& typed = {});

signals:
    void openWanted(const kc::Profile& profile);
    void addWanted();

protected:
    void showEvent(QShowEvent* event) override;

private:
    void reload();
    void showProfiles();
    const Profile* chosen() const;
    void removeChosen();

    std::vector<Profile> m_profiles;
    QString m_chosenId;
    CellTable* m_table;
    QPushButton* m_open = makeButton(tr("Open"), "openSaved");
    QPushButton* m_edit = makeButton(tr("Edit…"), "editSaved");
    QPushButton* m_remove = makeButton(tr("Remove"), "removeSaved");
    QLabel* m_remark = makeParagraph({}, "muted");
    QLabel* m_problem = makeParagraph({}, "problem");
};

} // namespace kc::ui
