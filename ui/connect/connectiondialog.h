#pragma once

#include "ui/connect/accessview.h"
#include "ui/connect/connector.h"

#include <QCheckBox>
#include <QDialog>
#include <QFormLayout>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QTabBar>

namespace kc::ui {

// Edits, tests and saves one connection.
class ConnectionDialog : public QDialog {
    Q_OBJECT
public:
    ConnectionDialog(Profile profile, const Secrets& typed, QWidget* parent);

    void accept() override;

signals:
    void saved(const kc::Profile& profile, const QString& remark);

private:
    QWidget* serverPage();
    QWidget* tlsPage();
    QWidget* sshPage();
    QWidget* sentinelPage();
    QLineEdit* textField(const char* objectName, QString Profile::* member, const QString& hint);
    QLayout* fileField(const char* objectName, QString Profile::* member, const QString& hint);
    QCheckBox* flagField(const char* objectName, bool Profile::* member, const QString& text);
    QLineEdit* secretField(const char* objectName, Secret secret, bool Profile::* isStored);
    Result<Profile> typedProfile(Secrets& secrets) const;
    void test();

    Profile m_profile; // follows the fields
    Profile m_original = m_profile;
    Secrets m_secrets;
    QLineEdit* m_user = new QLineEdit;
    AccessView* m_access = new AccessView;
    QPushButton* m_save = makeButton(tr("Save"), "saveConnection", "primary");
    Connector m_connector{*this};
};

} // namespace kc::ui
